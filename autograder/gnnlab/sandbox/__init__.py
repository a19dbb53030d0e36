"""The judge's side of the boundary: starting workers, watching them, and testing their walls."""
