"""Exact values of games, and exact evaluation of policies."""
