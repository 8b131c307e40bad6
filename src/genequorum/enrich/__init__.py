"""Test gene lists for pathways, offline, against the genes that passed the filter."""
