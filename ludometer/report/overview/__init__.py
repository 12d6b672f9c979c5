"""`report`: many runs, solves and sweeps as tables, charts and one page."""
