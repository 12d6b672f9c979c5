"""Blackjack with a small open deck."""
