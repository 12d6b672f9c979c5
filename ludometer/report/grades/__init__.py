"""What `grade` shows."""
