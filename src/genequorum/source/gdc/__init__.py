"""TCGA projects from the Genomic Data Commons, downloaded or on disk."""
