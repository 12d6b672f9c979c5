"""What games at the best level are like, and what a designer should know of that."""
