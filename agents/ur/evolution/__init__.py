"""Searching Ur's compound filters: by evolution, and exhaustively with the oracle."""
