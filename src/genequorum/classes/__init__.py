"""Classes as an outcome: their screen, metrics and comparisons."""
