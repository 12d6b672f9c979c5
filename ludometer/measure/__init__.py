"""Matches, intervals, skill scores, tournaments and ratings."""
