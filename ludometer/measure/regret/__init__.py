"""Where a policy loses its points: its regret, split by phase, standing and best move."""
