"""From a file's bytes to columns of numbers: `files`, `layout`, `notation`, then `selection`."""
