"""Filter genes and put samples on one log scale, without reading labels."""
