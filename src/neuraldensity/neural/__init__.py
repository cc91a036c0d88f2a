"""The parts of `NeuralDensity`: `curve` for one variable, and `joint` for several."""
