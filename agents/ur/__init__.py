"""Scripted players for the Royal Game of Ur."""
