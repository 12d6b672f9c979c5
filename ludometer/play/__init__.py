"""Playing by hand, in the terminal."""
