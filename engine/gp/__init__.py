"""Gaussian-process likelihoods, by which kernels are tuned."""
