"""The solutions, one module for each assignment."""
