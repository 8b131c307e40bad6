"""Fit classifiers on the chosen genes, fuse them and score them."""
