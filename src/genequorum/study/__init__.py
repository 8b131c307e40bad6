"""The study file: its schema, loading and documentation."""
