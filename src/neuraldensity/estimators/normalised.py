"""How one network's output becomes a density: its domain, integral and draws."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special
from sklearn.utils.validation import check_is_fitted

from neuraldensity import mlp
from neuraldensity.data.frame import Frame
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.base import DensityEstimator
from neuraldensity.integration import quadrature, sobol_points
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.parts import restore_frame, restore_network, store_frame, store_network

LOG_ROOT_2PI = np.log(2 * np.pi) / 2

# Stored keys, and the attributes that only some fits have.
OPTIONAL = {
    "enveloped": "_enveloped_",
    "ceiling": "_ceiling_",
    "boxes": "spikes_",
    "snapshots": "snapshots_",
    "snapshot_epochs": "snapshot_epochs_",
    "learning_curve": "learning_curve_",
    "integral_curve": "integral_curve_",
}


class NormalisedNetwork(DensityEstimator):
    """A density that is one network's output, divided by its integral over `domain_`."""

    solver: str
    normalize: bool
    envelope: bool
    network_: Network
    _edges_: Array | None  # of the cells for one variable's quadrature

    def raw_output(self, X: Any) -> Any:
        """The output before division by `integral_`, in the data's units: what the papers plot."""
        check_is_fitted(self)
        return self.pdf(X) * self.integral_

    # The domain and its coordinates

    def _without_spikes(self, sample: Sample) -> Sample:
        """Set one variable's point masses aside as rows (low, high, mass): no network fits them."""
        self.spikes_ = np.empty((0, 3))
        if len(sample.atoms) > 1 or not len(sample.atoms[0]):
            return sample
        within = sample.in_spikes()
        self.spikes_ = np.column_stack([sample.spike_ends, sample.weights @ within])
        rest = ~within.any(axis=1)
        weights = sample.weights[rest] / sample.weights[rest].sum()
        n = 1 / (weights @ weights)
        return replace(sample, points=sample.points[rest], weights=weights, n_effective=n)

    def _choose_domain(self, sample: Sample, spiked: Any) -> None:
        x = sample.points
        self._enveloped_ = self.envelope and self.normalize and self.solver == "batch"
        self.frame_ = Frame.linear(np.zeros(x.shape[1]), np.ones(x.shape[1]))
        if self.normalize:
            some = sample.thinned(5000)
            self.frame_ = Frame.gaussian(
                some.points, some.weights, sample.n_effective, mix=self._enveloped_
            )
        low, high = self.frame_.bend(np.array([x.min(axis=0), x.max(axis=0)]))
        # Without an envelope nothing holds the network down beyond the data, so stay close.
        margin = 4 * self._column_spreads() if self._enveloped_ else (high - low) / 10
        with np.errstate(over="ignore"):
            closed = self.frame_.unbend(np.array([low - margin, high + margin])).T
        # A point mass bends its column so hard that a margin in z would be vast in x.
        near = np.column_stack([x.min(axis=0), x.max(axis=0)]) + np.outer(sample.scale, [-1, 1])
        closed[spiked] = near[spiked]
        closed[:, 0] = np.minimum(closed[:, 0], self.spikes_[:, 0].min(initial=np.inf))
        closed[:, 1] = np.maximum(closed[:, 1], self.spikes_[:, 1].max(initial=-np.inf))
        self.domain_ = np.where(np.isfinite(sample.support), sample.support, np.nan_to_num(closed))

    def _column_spreads(self) -> Array:
        return np.linalg.norm(np.linalg.inv(self.frame_.matrix), axis=0)

    def _box(self) -> Array:
        """The domain in z, where the frame does not mix the columns."""
        return np.ascontiguousarray(self.frame_.forward(self.domain_.T).T)

    def _cell_edges(self, z: Array) -> Array:
        """Cells for one variable's quadrature: even ones, and more where the data is dense."""
        low, high = self._box()[0]
        reach = 7 if self._enveloped_ else np.inf
        even = np.linspace(max(low, -reach), min(high, reach), 64)
        dense = np.unique(np.r_[even[0], np.quantile(z, np.linspace(0, 1, 64)), even[-1]])
        for _ in range(20):  # a cluster's flank must not fall inside one wide cell
            widths = np.diff(dense)
            narrowest = np.minimum(np.r_[np.inf, widths[:-1]], np.r_[widths[1:], np.inf])
            dense = np.union1d(dense, (dense[:-1] + widths / 2)[widths > 4 * narrowest])
        return np.unique(np.r_[low, even, dense, high])

    def _log_envelope(self, z: Array) -> Array:
        if not self._enveloped_:
            return np.zeros(len(z))
        return -np.einsum("ij,ij->i", z, z) / 2 - z.shape[1] * LOG_ROOT_2PI

    def _unblur(self, z: Array, variance: Any) -> Array:
        """The factor by which a window of this variance underestimates the envelope at z.

        It undoes the flattening of peaks, and the loss of mass across an edge of the support.
        """
        if not self._enveloped_:
            return np.ones(len(z))
        wider = 1 + np.reshape(variance, (-1, 1))
        blurred = self._log_envelope(z / np.sqrt(wider)) - z.shape[1] * np.log(wider[:, 0]) / 2
        deviation = np.sqrt(1 - 1 / wider + 1e-30) * self._column_spreads()
        ends = self.frame_.bend(self.domain_.T)[:, None] - self.frame_.unmix(z) / wider
        low, high = special.ndtr(ends / deviation)
        return np.exp(self._log_envelope(z) - blurred) / (high - low).prod(axis=1)

    # Integrals

    def _spread(self, cube: Array) -> tuple[Array, Array]:
        """Carry points of the unit cube to z, following the envelope; drop those off the domain.

        The weights sum the network's output to the integral of output times envelope.
        """
        if not self._enveloped_:
            low, high = self._box().T
            return low + (high - low) * cube, np.full(len(cube), np.prod(high - low) / len(cube))
        # Wider than the envelope, or a network could hide mass in its tails.
        d = self.n_features_in_
        width = 1 + 1 / max(d, 2)
        z = width * special.ndtri(cube)
        low, high = self.frame_.bend(self.domain_.T)
        bent = self.frame_.unmix(z)
        z = z[((low <= bent) & (bent <= high)).all(axis=1)]
        return z, np.exp(self._log_envelope(z) - self._log_envelope(z / width)) * width**d / len(
            cube
        )

    def _rule(self, count: int) -> tuple[Array, Array]:
        """Points and weights, as from `_spread`. One variable has its own cells."""
        if self._edges_ is None:
            return self._spread(sobol_points(self.n_features_in_, count))
        nodes, shares = quadrature(np.array([[0.0, 1.0]]), max(count // 1024, 2))
        widths = np.diff(self._edges_)[:, None]
        z = (self._edges_[:-1, None] + widths * nodes.T).reshape(-1, 1)
        return z, (widths * shares).ravel() * np.exp(self._log_envelope(z))

    def _normalise(self) -> None:
        z, weights = self._rule(2**16)
        output = mlp.predict(self.network_, z)[:, 0]
        self.integral_ = float(weights @ output)
        if not 0 < self.integral_ < np.inf or output.min() < 0:
            raise FloatingPointError(
                f"Training diverged: the network's integral is {self.integral_:g}. Lower "
                "learning_rate, or keep the default solver and normalize=True."
            )
        # Rejection sampling needs a ceiling. This one trims under a thousandth of the mass.
        mass = weights * output
        self._ceiling_ = 2 * 2**16 * np.quantile(mass, 0.999, weights=mass, method="inverted_cdf")

    # The estimator contract

    def _logpdf(self, points: Array) -> Array:
        low, high = self.domain_.T
        x = np.clip(points, low, high)
        z = self.frame_.forward(x)
        share = (1 - self.spikes_[:, 2].sum()) / self.integral_
        with np.errstate(divide="ignore"):
            logs = np.log(share * mlp.predict(self.network_, z)[:, 0])
        logs += self._log_envelope(z) + self.frame_.log_jacobian(x)
        for start, stop, mass in self.spikes_:
            within = (start <= x[:, 0]) & (x[:, 0] <= stop)
            logs[within] = np.logaddexp(logs[within], np.log(mass / (stop - start)))
        logs[(x != points).any(axis=1)] = -np.inf
        return logs

    def _knots(self) -> Array:
        ends = self.spikes_[:, :2]
        cells = self.frame_.inverse(self._rule(2**12)[0])
        knots = [cells, self.domain_, ends, np.nextafter(ends, [-np.inf, np.inf])]
        return np.concatenate(knots, axis=None).clip(*self.domain_[0])

    def _sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        """Rejection sampling, since the states of a Markov chain are not independent."""
        kept, count = [], 0
        while count < n_samples:
            z, weights = self._spread(rng.random((2**14, self.n_features_in_)))
            output = mlp.predict(self.network_, z)[:, 0]
            kept.append(z[self._ceiling_ * rng.random(len(z)) < 2**14 * weights * output])
            count += len(kept[-1])
        return self.frame_.inverse(np.concatenate(kept)[:n_samples]).clip(*self.domain_.T)

    def _store_estimate(self) -> Stored:
        return {
            "network": store_network(self.network_),
            "frame": store_frame(self.frame_),
            "domain": self.domain_,
            "integral": self.integral_,
            "cell_edges": getattr(self, "_edges_", None),
            **{key: getattr(self, name, None) for key, name in OPTIONAL.items()},
        }

    def _restore_estimate(self, stored: Stored) -> None:
        self.network_ = restore_network(stored["network"])
        self.frame_ = restore_frame(stored["frame"])
        self.domain_, self.integral_ = stored["domain"], stored["integral"]
        self._edges_ = stored["cell_edges"]
        for key, name in OPTIONAL.items():
            if stored[key] is not None:
                setattr(self, name, stored[key])
