"""Learning probability distributions with a multilayer perceptron."""

from neuraldensity.estimators.density_classifier import DensityClassifier as DensityClassifier
from neuraldensity.estimators.gbpn import GBPNClassifier as GBPNClassifier
from neuraldensity.estimators.knn import KNNDensity as KNNDensity
from neuraldensity.estimators.neural_density import NeuralDensity as NeuralDensity
from neuraldensity.estimators.parzen import ParzenWindow as ParzenWindow
from neuraldensity.estimators.parzen_network import ParzenNeuralNetwork as ParzenNeuralNetwork
from neuraldensity.estimators.soft_constrained import SoftConstrainedMLP as SoftConstrainedMLP
from neuraldensity.storage.models import load as load
