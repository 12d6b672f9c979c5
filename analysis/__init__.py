"""Matches, skill scores, ratings, logistic models, grading and plots."""
