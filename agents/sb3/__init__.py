"""Where ludometer meets Stable-Baselines3."""
