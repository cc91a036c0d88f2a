"""The Global Boltzmann Perceptron Network of Thathachar and Arvind (1999) as a classifier."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from operator import attrgetter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit, log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from neuraldensity import mlp
from neuraldensity.data import inputs
from neuraldensity.estimators.labels import Coding
from neuraldensity.estimators.parameters import (
    BOOLEAN,
    COUNT,
    NONE,
    NOT_NEGATIVE,
    POSITIVE,
    Allowed,
    check_parameters,
    each,
    one_of,
)
from neuraldensity.estimators.refitting import all_or_nothing
from neuraldensity.numerics.arrays import Array
from neuraldensity.papers.gbpn import Rule, Samples
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.models import Saveable
from neuraldensity.streaming import stages, start
from neuraldensity.streaming.learner import Learner, Settings

ARRAY = Allowed("an array", lambda value: hasattr(value, "__len__") and not isinstance(value, str))
ALLOWED = {
    "hidden_layer_sizes": COUNT | each(COUNT),
    "activation": one_of(*mlp.UNITS),
    "output": one_of("softmax", "bits"),
    "codes": ARRAY | NONE,
    "step_size": POSITIVE | NONE,
    "noise": NOT_NEGATIVE,
    "initial_noise": NOT_NEGATIVE | NONE,
    "cooling_steps": COUNT,
    "bound": NOT_NEGATIVE | NONE,
    "bound_weight": POSITIVE,
    "bound_power": COUNT,
    "period": COUNT,
    "weight_decay": NOT_NEGATIVE,
    "standardize": BOOLEAN,
    "average": BOOLEAN,
    "memory": COUNT,
    "n_updates": COUNT | NONE,
    "initial_weights": NOT_NEGATIVE | ARRAY | NONE,
    "progress": BOOLEAN,
}
_stream_parameters = attrgetter("step_size", *Rule._fields[1:], "period", "memory", "average")


class GBPNClassifier(ClassifierMixin, Saveable):
    """Learns class probabilities one sample at a time, from a table or from an endless stream.

    Each sample moves the weights by Eq. 10: a gradient step on ln P, a pull back inside `bound`,
    and a random kick. `noise=0, bound=None` leaves the local rule (Eqs. 4 and 9). The defaults
    suit raw data in any units; `from_paper` is the bare algorithm.

    Parameters
    ----------
    hidden_layer_sizes : units in each hidden layer; `()` for none.
    activation : "ramp" (a rectifier with a rounded corner), "logistic", "tanh" or "arctan".
    output : "softmax" makes P(class) proportional to exp(code . z). "bits" treats the bits of a
        class's code as independent. A 2-D `y` of zeros and ones always gets independent bits.
    codes : a vector for each class, as rows in the order of `classes_` or as a mapping from labels.
        By default unit vectors, or a single bit for two classes with `output="bits"`.
    step_size : b. By default it grows with the number of columns, from 0.0025 to 0.03.
    noise, initial_noise, cooling_steps : sigma is `noise`. If `initial_noise` is given, it starts
        there and falls to `noise` over `cooling_steps` samples.
    bound, bound_weight, bound_power : L, K and J of Eq. 11. `bound=None` switches the term off.
    period : the bound and the noise act once in this many samples, with their summed effect.
    weight_decay : the least strength of a Gaussian prior on the weights. `fit` strengthens it while
        held-out rows show overconfidence, most for the columns that it uses least. 0 is none.
    standardize : whether to centre and scale inputs by robust running estimates.
    average : whether to predict with a running average of the weights.
    memory : about how many samples that average spans in a stream. Less follows a drift sooner.
    n_updates : how many samples `fit` presents. By default it grows with the number of rows.
    initial_weights : a number s draws them from (-s, s), and an array gives them. By default
        each layer's spread suits its number of inputs.
    progress : whether to show a progress bar.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> GBPNClassifier(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    stored_as = "boltzmann network"

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (64,),
        *,
        activation: str = "ramp",
        output: str = "softmax",
        codes: ArrayLike | Mapping[Any, ArrayLike] | None = None,
        step_size: float | None = None,
        noise: float = 0.001,
        initial_noise: float | None = None,
        cooling_steps: int = 10_000,
        bound: float | None = 10.0,
        bound_weight: float = 1.0,
        bound_power: int = 2,
        period: int = 16,
        weight_decay: float = 0.8,
        standardize: bool = True,
        average: bool = True,
        memory: int = 1000,
        n_updates: int | None = None,
        initial_weights: ArrayLike | None = None,
        progress: bool = False,
        random_state: inputs.RandomState = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.output = output
        self.codes = codes
        self.step_size = step_size
        self.noise = noise
        self.initial_noise = initial_noise
        self.cooling_steps = cooling_steps
        self.bound = bound
        self.bound_weight = bound_weight
        self.bound_power = bound_power
        self.period = period
        self.weight_decay = weight_decay
        self.standardize = standardize
        self.average = average
        self.memory = memory
        self.n_updates = n_updates
        self.initial_weights = initial_weights
        self.progress = progress
        self.random_state = random_state

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Eq. 10 and nothing else, on the network of Examples 2-4. The constants are our choice.

        Unless an override or `sample_weight` adds to it, the loop is `papers.gbpn.learn`.
        """
        network = {"hidden_layer_sizes": (4,), "activation": "logistic", "output": "bits"}
        rule = {"step_size": 0.01, "noise": 0.01, "initial_weights": 1.0, "period": 1}
        bare = {"weight_decay": 0.0, "standardize": False, "average": False}
        settings: dict[str, Any] = {**network, **rule, **bare, **overrides}
        return cls(**settings)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh, and present the rows in random order, each as often as its weight says."""
        with all_or_nothing(self):
            rng = inputs.generator(self.random_state)
            samples = self._start(X, y, None, rng)
            weights = np.ones(len(samples.inputs))
            if sample_weight is not None:
                weights = inputs.check_weights(sample_weight, len(weights))
            self.weight_decay_ = stages.fit(
                self._learner_,
                self._settings(),
                samples,
                weights,
                rng,
                n_updates=self.n_updates,
                least_decay=self.weight_decay,
                binary_strings=self.codes_ is None,
                progress=self.progress,
            )
        return self

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from each row once, in order. How a stream is cut into calls makes no difference.

        Give `classes` in the first call, unless its `y` shows them all. A weight counts relative to
        the running mean of the stream's weights.
        """
        if self.__sklearn_is_fitted__():
            samples = self._coding_.samples(self._points(X), y)
            if classes is not None:
                self._coding_.check_same(classes)
            self._stream(samples, sample_weight)
        else:
            with all_or_nothing(self):
                samples = self._start(X, y, classes, inputs.generator(self.random_state))
                self._stream(samples, sample_weight)
        return self

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """ln P of each class in `classes_`, or for binary strings, of each bit being one."""
        scores = self._scores(X)
        return log_expit(scores) if self.codes_ is None else log_softmax(scores, axis=1)

    def predict_proba(self, X: ArrayLike) -> Array:
        """The probability of each class in `classes_`, or of each bit being one."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class, or the likeliest binary string."""
        scores = self._scores(X)
        if self.codes_ is None:
            return (scores > 0).astype(np.int64)
        return self.classes_[scores.argmax(axis=1)]

    @property
    def classes_(self) -> np.ndarray:
        return self._coding_.classes

    @property
    def codes_(self) -> Array | None:
        return self._coding_.codes

    @property
    def network_(self) -> mlp.Network:
        """The network with its latest weights, which are not the averaged ones."""
        return self._learner_.network

    @property
    def n_samples_seen_(self) -> int:
        return self._learner_.tally.n_seen

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_learner_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _store(self) -> Stored:
        weight_decay = getattr(self, "weight_decay_", None)  # a stream sets none
        return self._coding_.stored() | self._learner_.stored() | {"weight_decay": weight_decay}

    def _restore(self, stored: Stored) -> None:
        self._coding_, self._learner_ = Coding.from_stored(stored), Learner.from_stored(stored)
        if stored["weight_decay"] is not None:
            self.weight_decay_ = stored["weight_decay"]

    def _start(self, X: Any, y: Any, classes: Any, rng: np.random.Generator) -> Samples:
        """Check the first data, and make an untrained learner for it."""
        check_parameters(self, ALLOWED)
        points = inputs.as_points(self, X, reset=True, flat_ok=False)
        self._coding_ = Coding.choose(y, classes, self.codes, self.output, self.standardize)
        network, seed = self._new_network(rng), int(rng.integers(2**63))
        self._learner_ = Learner.new(network, seed, self.weight_decay, self.standardize)
        return self._coding_.samples(self._points(points), y)

    def _new_network(self, rng: np.random.Generator) -> mlp.Network:
        hidden = np.ravel(self.hidden_layer_sizes).tolist()
        sizes = [self.n_features_in_, *hidden, self._coding_.n_outputs]
        network = mlp.Network.random(sizes, rng, 1.0, mlp.UNITS[self.activation])
        weights, given = network.weights, self.initial_weights
        if given is None:
            start.spread_by_layer(network)
        elif np.ndim(given) == 0:
            weights *= np.asarray(given)
        elif np.shape(given) == weights.shape and np.isfinite(given).all():
            weights[:] = given
        else:
            raise ValueError(f"initial_weights must be {len(weights)} finite numbers, or just one.")
        return network

    def _stream(self, samples: Samples, sample_weight: Any) -> None:
        settings, order, weights = self._settings(), np.arange(len(samples.inputs)), None
        if sample_weight is not None:
            fits = np.shape(sample_weight) == order.shape
            if fits and not inputs.as_numbers(sample_weight).any():
                return  # in a stream, that is only a stretch of rows to skip
            weights = np.require(inputs.check_weights(sample_weight, len(order)), None, ["C", "W"])
            order = np.flatnonzero(weights)
        learner = self._learner_.copy()  # so that a failure leaves the model as it was
        with tqdm(total=len(order), unit="sample") if self.progress else nullcontext() as bar:
            learner.stream(settings, samples, order, weights, bar)
        self._learner_ = learner

    def _settings(self) -> Settings:
        """Read at each call, so that `set_params` can change the rule in mid-stream."""
        given = _stream_parameters(self)
        if given != getattr(self, "_checked_", None):  # checking costs more than learning a row
            check_parameters(self, ALLOWED)
            initial_noise = self.noise if self.initial_noise is None else self.initial_noise
            rule = Rule(
                step=float(self.step_size or start.step_size(self.n_features_in_)),
                noise=float(self.noise),
                initial_noise=float(initial_noise),
                cooling_steps=float(self.cooling_steps),
                bound=np.inf if self.bound is None else float(self.bound),
                bound_weight=float(self.bound_weight),
                bound_power=int(self.bound_power),
            )
            self._settings_ = Settings(rule, int(self.period), float(self.memory), self.average)
            self._checked_ = given
        return self._settings_

    def _points(self, X: Any) -> Array:
        # The full checks take fifty times as long as learning from one row.
        points: Any = np.asarray(X) if type(X) in (np.ndarray, list) else None
        is_plain = points is not None and points.ndim == 2 and points.dtype.kind == "f"
        if not is_plain or points.shape[1] != self.n_features_in_:
            points = inputs.as_points(self, X, reset=False, flat_ok=False)
        if points.dtype != np.float64 or not points.flags.carray:
            points = np.array(points, dtype=np.float64, order="C")
        if np.count_nonzero(np.isfinite(points)) < points.size:
            inputs.finite_range(points, inputs.column_names(self))
        return points

    def _scores(self, X: Any) -> Array:
        """The logit of each bit of a binary string, or ln P of each class up to a constant."""
        check_is_fitted(self)
        points, (_, codes, generating_function) = self._points(X), self._coding_
        if codes is None:
            return self._learner_.outputs(points, self.average)
        return self._learner_.scores(points, codes, generating_function, self.average)
