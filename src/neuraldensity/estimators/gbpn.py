"""The Global Boltzmann Perceptron Network of Thathachar and Arvind (1999) as a classifier."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit, log_softmax, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, column_or_1d
from tqdm.auto import tqdm

from neuraldensity import mlp
from neuraldensity.data import inputs
from neuraldensity.estimators.labels import class_codes, classes_of, encode
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array
from neuraldensity.papers import boltzmann
from neuraldensity.papers.boltzmann import BITS, Indices, Rule, State
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.models import Saveable
from neuraldensity.storage.parts import restore_network, store_network

STAGES, TUNING_STAGES = 16, 10
LONGEST_SHUFFLE = 2**21
WARM_UP = 15  # a stream's first rows, which start its scaling from medians
STREAM_SIZE = 50_000  # a stream's weights decay like those of a fit to this many rows
EQUAL_WEIGHTS = np.empty(0)
STORED_OUTPUTS = ("bits", "unit codes", "any codes")
STORED_SCALING = ("centre", "scale", "previous", "changes")
STORED_CLOCK = ("seen", "settled", "averaged", "mean_weight")

POSITIVE = Interval(Real, 0, None, closed="neither")
NOT_NEGATIVE = Interval(Real, 0, None, closed="left")
COUNT = Interval(Integral, 1, None, closed="left")
_rule_parameters = attrgetter("step_size", *Rule._fields[1:])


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
    _parameter_constraints = {
        "hidden_layer_sizes": ["array-like", COUNT],
        "activation": [StrOptions(set(mlp.UNITS))],
        "output": [StrOptions({"softmax", "bits"})],
        "codes": ["array-like", Mapping, None],
        "initial_weights": ["array-like", NOT_NEGATIVE, None],
        "n_updates": [COUNT, None],
        "step_size": [POSITIVE, None],
        "bound_weight": [POSITIVE],
        **dict.fromkeys(["noise", "weight_decay"], [NOT_NEGATIVE]),
        **dict.fromkeys(["initial_noise", "bound"], [NOT_NEGATIVE, None]),
        **dict.fromkeys(["cooling_steps", "bound_power", "period", "memory"], [COUNT]),
        **dict.fromkeys(["standardize", "average", "progress"], ["boolean"]),
    }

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
        """Eq. 10 and nothing else, on the network of Examples 2-4. The constants are our choice."""
        network = {"hidden_layer_sizes": (4,), "activation": "logistic", "output": "bits"}
        rule = {"step_size": 0.01, "noise": 0.01, "initial_weights": 1.0, "period": 1}
        bare = {"weight_decay": 0.0, "standardize": False, "average": False}
        settings: dict[str, Any] = {**network, **rule, **bare, **overrides}
        return cls(**settings)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh, and present the rows in random order, each as often as its weight says."""
        try:
            self._forget()
            rng = inputs.generator(self.random_state)
            points, labels, codes = self._start(X, y, None, rng)
            weights = np.ones(len(points))
            if sample_weight is not None:
                weights = inputs.check_weights(sample_weight, len(points))
            self._train(points, labels, codes, weights / weights.max(), rng)
        except BaseException:
            self._forget()
            raise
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
            points = self._points(X)
            labels, codes = encode(y, len(points), self.classes_, self.codes_)
            if classes is not None and self.codes_ is not None:
                self._check_classes(classes)
        else:
            points, labels, codes = self._start(X, y, classes, inputs.generator(self.random_state))
        rule, rows, weights = self._rule(), np.arange(len(points)), EQUAL_WEIGHTS
        if sample_weight is not None:
            if np.shape(sample_weight) == rows.shape and not inputs.as_numbers(sample_weight).any():
                return self
            weights = np.require(inputs.check_weights(sample_weight, len(rows)), None, ["C", "W"])
            rows = np.flatnonzero(weights)
        data = (points, labels, codes, weights)
        while len(rows) and self.standardize and self.n_samples_seen_ < WARM_UP:
            self._first_rows_: Array = np.vstack([self._first_rows_, points[rows[0]]])
            self._start_scaling(self._first_rows_)
            self._learn(rule, data, rows[:1])
            rows = rows[1:]
            if self.n_samples_seen_ == WARM_UP:
                self._first_rows_ = self._first_rows_[:0].copy()
        if self.progress:
            with tqdm(total=len(rows), unit="sample") as bar:
                self._learn(rule, data, rows, bar)
        else:
            self._learn(rule, data, rows)
        return self

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """ln P of each class in `classes_`, or for binary strings, of each bit being one."""
        check_is_fitted(self)
        scores = self._scores(self._points(X))
        return log_expit(scores) if self.codes_ is None else log_softmax(scores, axis=1)

    def predict_proba(self, X: ArrayLike) -> Array:
        """The probability of each class in `classes_`, or of each bit being one."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class, or the likeliest binary string."""
        check_is_fitted(self)
        scores = self._scores(self._points(X))
        if self.codes_ is None:
            return (scores > 0).astype(np.int64)
        return self.classes_[scores.argmax(axis=1)]

    @property
    def n_samples_seen_(self) -> int:
        return int(self._state_.clock[boltzmann.SEEN])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_state_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _store(self) -> Stored:
        state = self._state_
        return {
            "classes": self.classes_,
            "codes": self.codes_,
            "output": STORED_OUTPUTS[state.output],
            "network": store_network(self.network_),
            "average": state.average,
            "decay": state.decay,
            "weight_decay": getattr(self, "weight_decay_", None),
            "seed": state.seed,
            "first_rows": self._first_rows_,
            "scaling": dict(zip(STORED_SCALING, state.scaling)),
            "clock": dict(zip(STORED_CLOCK, state.clock)),
        }

    def _restore(self, stored: Stored) -> None:
        self.classes_, self.codes_ = stored["classes"], stored["codes"]
        self.network_, self._first_rows_ = restore_network(stored["network"]), stored["first_rows"]
        if stored["weight_decay"] is not None:
            self.weight_decay_ = stored["weight_decay"]
        self._state_ = State(
            STORED_OUTPUTS.index(stored["output"]),
            stored["seed"],
            stored["average"],
            stored["decay"],
            np.array([stored["scaling"][key] for key in STORED_SCALING]),
            np.array([stored["clock"][key] for key in STORED_CLOCK]),
        )

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _rule(self) -> Rule:
        """Read at each call, so that `set_params` can change the rule in mid-stream."""
        given = _rule_parameters(self)
        if given != getattr(self, "_checked_", None):
            self._validate_params()
            step, noise, initial, cooling, bound, weight, power, period, memory = given
            # Few columns make for large activities, on which a large step leaves P overconfident.
            step = step or min(0.0025 * self.n_features_in_**0.6, 0.03)
            initial, bound = (
                noise if initial is None else initial,
                np.inf if bound is None else bound,
            )
            reals = [float(each) for each in (step, noise, initial, cooling, bound, weight)]
            self._rule_ = Rule._make([*reals, int(power), int(period), float(memory)])
            self._checked_ = given
        return self._rule_

    def _points(self, X: Any, reset: bool = False) -> Array:
        # The full checks take fifty times as long as learning from one row.
        points = np.asarray(X) if type(X) in (np.ndarray, list) and not reset else EQUAL_WEIGHTS
        if points.ndim != 2 or points.dtype.kind != "f" or points.shape[1] != self.n_features_in_:
            points = inputs.as_points(self, X, reset=reset, flat_ok=False)
        if points.dtype != np.float64 or not points.flags.carray:
            points = np.array(points, dtype=np.float64, order="C")
        if np.count_nonzero(np.isfinite(points)) < points.size:
            inputs.finite_range(points, inputs.column_names(self))
        return points

    def _check_classes(self, classes: ArrayLike) -> None:
        if set(np.ravel(classes).tolist()) != set(self.classes_.tolist()):
            raise ValueError(f"classes={classes!r} differs from the first call's {self.classes_}.")

    def _start(
        self, X: Any, y: Any, classes: Any, rng: np.random.Generator
    ) -> tuple[Array, Indices, Array]:
        """Check the first data, and build an untrained network for it."""
        self._validate_params()
        if y is None:
            raise ValueError("GBPNClassifier requires y to be passed, but the target y is None.")
        points, y = self._points(X, reset=True), np.asarray(y)
        self.codes_: Array | None = None
        if y.ndim == 2 and y.shape[1] > 1:
            if self.codes is not None:
                raise ValueError("codes stand for class labels, but a 2-D y is binary strings.")
            self.classes_, output, n_outputs = np.arange(y.shape[1]), BITS, y.shape[1]
        else:
            y = column_or_1d(y, warn=True)
            # Each given class is listed twice, lest scikit-learn take them for a regression target.
            self.classes_ = classes_of(y if classes is None else np.repeat(np.asarray(classes), 2))
            output, self.codes_ = class_codes(
                self.classes_, self.codes, self.output, self.standardize
            )
            n_outputs = self.codes_.shape[1] or len(self.classes_)
        labels, codes = encode(y, len(points), self.classes_, self.codes_)
        self.network_ = self._new_network(n_outputs, rng)
        weights, n_scaled = self.network_.weights, points.shape[1] * self.standardize
        self._first_rows_ = np.empty((0, n_scaled))
        seed, clock = int(rng.integers(2**63)), np.zeros(4)
        decay = self._decay(self.weight_decay / STREAM_SIZE)
        self._state_ = State(output, seed, weights.copy(), decay, np.zeros((4, n_scaled)), clock)
        return points, labels, codes

    def _new_network(self, n_outputs: int, rng: np.random.Generator) -> Network:
        hidden, given = np.ravel(self.hidden_layer_sizes).tolist(), self.initial_weights
        if not all(isinstance(size, int) and size > 0 for size in hidden):
            raise ValueError(f"hidden_layer_sizes must be positive integers, not {hidden}.")
        sizes = [self.n_features_in_, *hidden, n_outputs]
        network = Network.random(sizes, rng, 1.0, mlp.UNITS[self.activation])
        weights = network.weights
        if given is None:
            *hidden_layers, last = network.layers()
            for layer in hidden_layers:
                layer *= np.sqrt(3 / (len(layer) - 1))
                layer[-1] *= 2.5
            last *= min(np.sqrt(3 / len(last)), 0.2)
        elif np.ndim(given) == 0:
            weights *= np.asarray(given)
        elif np.shape(given) == weights.shape and np.isfinite(given).all():
            weights[:] = given
        else:
            raise ValueError(f"initial_weights must be {len(weights)} finite numbers, or just one.")
        return network

    def _start_scaling(self, rows: Array) -> None:
        middle = len(rows) // 2
        centre = np.sort(rows, axis=0)[middle]
        scale = 1.5 * np.sort(abs(rows - centre), axis=0)[middle]
        self._state_.scaling[:] = centre, scale, centre, len(rows) * (scale > 0)

    def _decay(self, strength: float, relevance: Array | float = 1.0) -> Array:
        """Each weight's rate of decay: none for biases, and most for little-used inputs."""
        rates = self.network_._replace(weights=np.zeros_like(self.network_.weights))
        first, *others = rates.layers()
        first[:-1] = strength * 1.5 / (relevance + 0.5)
        for layer in others:
            layer[:-1] = 0.3 * strength
        return rates.weights

    def _train(
        self, points: Array, labels: Indices, codes: Array, weights: Array, rng: np.random.Generator
    ) -> None:
        state, rule = self._state_, self._rule()._replace(memory=np.inf)
        rows = rng.permutation(np.flatnonzero(weights))
        size = weights[rows].sum() ** 2 / (weights[rows] ** 2).sum()  # Kish's effective size
        usual = 2200 * size**0.7 / (1 + len(state.average) / 800)
        total = self.n_updates or round(max(usual, min(20 * size, 1e6), 2 * size))
        if self.standardize:
            self._start_scaling(points[rows[:255]])
        held = rows[:10_000][np.argsort(labels[rows[:10_000]], kind="stable")][2::5]
        tuning_stages = TUNING_STAGES if self.weight_decay and size >= 30 else 0
        without_held = weights.copy()
        without_held[held] = 0
        self.weight_decay_ = float(self.weight_decay)
        # Few columns overfit little, and a strong decay would only straighten their boundaries.
        decay_range = self.weight_decay, self.weight_decay * max(3, (points.shape[1] / 2) ** 3)
        with tqdm(total=total, unit="sample", disable=not self.progress) as bar:
            for stage in range(STAGES):
                use = (self._predictor().layers()[0][:-1] ** 2).mean(axis=1, keepdims=True) + 1e-12
                state.decay[:] = self._decay(self.weight_decay_ / size, use / use.mean())
                if stage <= tuning_stages:
                    state.clock[boltzmann.AVERAGED] = 0
                shares = (without_held if stage < tuning_stages else weights)[rows]
                for left in range((total + stage) // STAGES, 0, -LONGEST_SHUFFLE):
                    order = _resample(rows, shares, min(left, LONGEST_SHUFFLE), rng)
                    self._learn(rule, (points, labels, codes, EQUAL_WEIGHTS), order, bar)
                if stage < tuning_stages:
                    scores, truth = self._scores(points[held]), labels[held]
                    if self.codes_ is None:  # each bit is a choice between two classes
                        scores, truth = scores[..., None] * [0, 1], codes[truth].astype(np.int64)
                    excess = _overconfidence(scores, truth, weights[held] / weights[rows].mean())
                    changed = self.weight_decay_ * np.exp(np.clip(4 * excess, -0.3, 0.7))
                    self.weight_decay_ = float(np.clip(changed, *decay_range))

    def _learn(self, rule: Rule, data: tuple, rows: Indices, bar: tqdm | None = None) -> None:
        points, labels, codes, weights = data
        chunk = 1 + 50_000_000 // (200 + len(self.network_.weights))  # short, for Ctrl-C
        for start in range(0, len(rows), chunk):
            part = rows[start : start + chunk]
            if not boltzmann.learn(
                self.network_, rule, self._state_, points, labels, codes, weights, part
            ):
                self._forget()
                raise ArithmeticError(
                    "Learning diverged, so there is no model. "
                    "Lower step_size, or keep standardize=True."
                )
            if bar is not None:
                bar.update(len(part))

    def _predictor(self) -> Network:
        weights = self._state_.average if self.average else self.network_.weights
        return self.network_._replace(weights=weights)

    def _scores(self, points: Array) -> Array:
        """Logits of the bits, or c . z for each class: independent bits renormalise to that too."""
        z = mlp.predict(self._predictor(), boltzmann.standardised(points, self._state_.scaling))
        return z @ self.codes_.T if self.codes_ is not None and self.codes_.size else z


def _resample(rows: Indices, shares: Array, count: int, rng: np.random.Generator) -> Indices:
    """`count` rows in random order, each as often as its share says, to within one."""
    cumulative = np.cumsum(shares)
    edges = np.floor(cumulative / cumulative[-1] * count + rng.random()).astype(np.int64)
    return rng.permutation(np.repeat(rows, np.diff(edges, prepend=0)))


def _overconfidence(scores: Array, truth: Indices, weights: Array) -> float:
    """The fraction by which the scores should shrink: one Newton step, damped for few rows."""
    p = softmax(scores, axis=-1)
    gaps = scores - (p * scores).sum(axis=-1, keepdims=True)
    slope = -weights @ np.take_along_axis(gaps, truth[..., None], axis=-1)[..., 0]
    curvature = weights @ (p * gaps**2).sum(axis=-1)
    return float(slope.sum() / (curvature.sum() + 50))
