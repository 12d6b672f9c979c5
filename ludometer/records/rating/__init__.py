"""Reading files of match results, for `rate`."""
