"""The central tabs."""
