"""What only the reproduced papers use. The default recipe needs none of it."""
