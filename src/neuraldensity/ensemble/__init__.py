"""The engine of `NeuralDensity`."""
