"""Choose the comparisons, and divide their samples without leaks."""
