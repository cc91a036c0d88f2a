"""Compilation, fast elementary functions, lookup tables, window sums and threads."""
