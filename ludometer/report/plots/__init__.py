"""Charts, a file for each command that draws."""
