"""Any game as an environment."""
