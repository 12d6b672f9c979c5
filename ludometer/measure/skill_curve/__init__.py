"""Win rate against ability, its fitted logistic, and upset rates."""
