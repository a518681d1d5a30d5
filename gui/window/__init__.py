"""The main window: its layout, menus, files and recovery."""
