"""Dice mechanics, exactly, beside the logistic model that can replace them."""
