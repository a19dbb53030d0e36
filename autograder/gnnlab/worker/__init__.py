"""The untrusted side. Nothing here may import a course, a check or the judge."""
