"""A file in, a report out: the `neuraldensity` command. It needs the `report` extra."""
