"""Scripted players and learners. Only this layer imports torch."""
