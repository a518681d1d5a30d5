"""The widget that draws a figure."""
