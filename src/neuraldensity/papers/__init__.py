"""Each method as printed, top to bottom, on plain arrays."""
