"""Learning probability distributions with a multilayer perceptron."""
