"""Knowing a user's game, learner or player by the code that it runs and the data that it reads."""
