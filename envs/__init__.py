"""Games and their environments."""
