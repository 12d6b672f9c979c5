"""Playing by hand, in the terminal or in a browser."""
