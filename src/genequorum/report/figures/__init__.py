"""Figures, each saved as PNG and PDF."""
