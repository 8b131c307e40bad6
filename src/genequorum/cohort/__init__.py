"""Decide which samples are studied, with their classes and patients."""
