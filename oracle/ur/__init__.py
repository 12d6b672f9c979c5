"""The tuned solver for the Royal Game of Ur. docs/ur-solver.md explains the method."""
