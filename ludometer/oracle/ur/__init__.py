"""The tuned solver for the Royal Game of Ur. docs/reference/ur-solver.md explains the method."""
