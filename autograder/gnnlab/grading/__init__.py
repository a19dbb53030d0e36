"""From submissions to results, and the gradebook that keeps them."""
