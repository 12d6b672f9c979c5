"""Estimates for games with nothing hidden: a network, search, and an audit by deeper search."""
