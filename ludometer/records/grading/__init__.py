"""Grading a play group: each player's wins over those expected from the roles that they had."""
