"""A training run. Start reading at train.py."""
