"""Proofs by forward search, for games without luck and with nothing hidden."""
