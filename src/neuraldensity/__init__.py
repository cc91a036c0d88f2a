"""Learning probability distributions with a multilayer perceptron."""

from neuraldensity.data.inputs import DataWarning
from neuraldensity.estimators.density_classifier import DensityClassifier
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.estimators.knn import KNNDensity
from neuraldensity.estimators.neural_density import NeuralDensity
from neuraldensity.estimators.parzen import ParzenWindow
from neuraldensity.estimators.parzen_network import ParzenNeuralNetwork
from neuraldensity.estimators.soft_constrained import SoftConstrainedMLP
from neuraldensity.storage.models import load

__all__ = [
    "DataWarning",
    "DensityClassifier",
    "GBPNClassifier",
    "KNNDensity",
    "NeuralDensity",
    "ParzenNeuralNetwork",
    "ParzenWindow",
    "SoftConstrainedMLP",
    "load",
]
