"""A static site made from the notebooks, the README and the manual. It needs no network."""
