"""Figures, each saved as PNG and PDF, with its data."""
