"""Read expression data from local files, the GDC or GEO."""
