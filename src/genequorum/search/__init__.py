"""Search for the subsets of genes that classify best."""
