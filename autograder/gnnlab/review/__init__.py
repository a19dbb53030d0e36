"""The web page on which people mark."""
