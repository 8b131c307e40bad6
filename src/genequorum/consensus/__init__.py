"""Turn searches into votes and gene sets."""
