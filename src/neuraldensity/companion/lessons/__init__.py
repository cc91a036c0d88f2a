"""A folder for each notebook: its chores, figures and sliders."""
