"""Helpers that students are given. A kit ships those that its assignment imports: no answers."""
