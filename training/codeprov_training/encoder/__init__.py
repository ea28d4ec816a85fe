"""The encoder recipe: a teacher and its students, with outputs for each token."""
