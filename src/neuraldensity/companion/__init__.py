"""What only the notebooks need: claims, figures, sliders and data loading."""
