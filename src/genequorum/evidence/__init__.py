"""Whether there is signal, whether the genes are stable, and what else could explain them."""
