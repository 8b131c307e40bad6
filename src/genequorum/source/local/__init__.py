"""Tables on the user's disk."""
