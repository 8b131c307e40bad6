"""The genequorum command."""
