"""Models of people's own data: tables, grading, IRT, dice and the logistic model."""
