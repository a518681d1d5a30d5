"""Plots as plain values, which the window, the exports and the report all draw."""
