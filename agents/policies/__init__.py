"""Players as commands and functions hold them: their names, networks and files."""
