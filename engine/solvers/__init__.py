"""Kernels, the one dual problem, and the solvers for it."""
