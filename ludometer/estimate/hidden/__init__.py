"""Estimates for games of hidden information. docs/reference/estimates-hidden.md explains them."""
