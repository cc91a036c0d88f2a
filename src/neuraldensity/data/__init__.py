"""One description of a sample: its checks, units, ties and point masses."""
