"""Automatic settings, validation, intervals and diagnostics."""
