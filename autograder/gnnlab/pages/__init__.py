"""Results as the files that people read."""
