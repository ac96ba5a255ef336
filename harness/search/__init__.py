"""Ranking guesses, symmetry and decision trees, with their compiled kernels."""
