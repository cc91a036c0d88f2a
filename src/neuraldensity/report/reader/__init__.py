"""From bytes to columns of numbers: `files`, `layout`, `notation`, `selection`, `dataset`."""
