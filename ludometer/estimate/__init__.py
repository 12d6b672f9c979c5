"""Estimating optimal play in a game that has no oracle. Start reading at estimate.py."""
