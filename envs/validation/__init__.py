"""Finding bugs in a user's rules."""
