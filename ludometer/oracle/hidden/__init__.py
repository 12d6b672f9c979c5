"""Exact values of games of hidden information: the tree, its sequence form, and two solvers."""
