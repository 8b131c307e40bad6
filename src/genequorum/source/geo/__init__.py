"""Series from the Gene Expression Omnibus, downloaded or on disk."""
