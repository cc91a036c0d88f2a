"""Learning probability distributions with a multilayer perceptron."""

from neuraldensity.storage import load as load
