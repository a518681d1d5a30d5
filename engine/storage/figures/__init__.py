"""Figures as PNG, SVG and PDF files, drawn by matplotlib and so independent of any screen."""
