"""Outcomes that one score predicts: survival, and a measured value."""
