"""Statistical tests: whether there is signal, and what else could explain it."""
