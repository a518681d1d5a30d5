"""Noise models and the efficiency of the ε-insensitive loss."""
