"""People's own data: ratings, grades, test answers and dice."""
