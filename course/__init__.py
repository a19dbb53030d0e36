"""Helpers that students are given. Every .py file here ships in the kit: no answers."""
