"""What `analyse` shows: its page, its lines in the terminal, and its sweeps in a report."""
