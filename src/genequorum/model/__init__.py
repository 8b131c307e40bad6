"""Frozen models: saving, loading, predicting and testing on outside cohorts."""
