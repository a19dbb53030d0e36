"""A course as staff write it, and the notebooks and kit derived from it."""

from gnnlab.authoring.variants import alternative, mistake

__all__ = ["alternative", "mistake"]
