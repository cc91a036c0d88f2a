"""Speed and accuracy of the soft-constrained MLP and the Parzen neural network, on one thread."""

import numpy as np
from reporting import header, peak_megabytes, row, seconds
from threadpoolctl import threadpool_limits

from neuraldensity import ParzenNeuralNetwork, ParzenWindow, SoftConstrainedMLP
from neuraldensity.distributions import BENCHMARK_DENSITIES, exponential, fisher_tippett
from neuraldensity.metrics import ise

MIXTURE = fisher_tippett()
LOW, HIGH = MIXTURE.extent
SEEDS = range(20)
RUNS = {
    "as printed": {},
    "with importance weights": {"integration": "importance", "sigma": 0.15, "rho": 0.1},
    "with quadrature": {"integration": "quadrature", "rho": 0.1},
}
NETWORKS = SoftConstrainedMLP, ParzenNeuralNetwork


def numpy_paper_run(x, epochs, rng):
    """The printed algorithm in plain NumPy, vectorised wherever its order of steps allows."""
    targets = (28 / len(x)) / (2 * np.sort(np.abs(x[:, None] - x))[:, 28])
    w = np.append(rng.uniform(-0.5, 0.5, 37), 1.0)
    slopes, biases, outgoing = w[:12], w[12:24], w[24:36]

    def forward(at):
        hidden = 1 / (1 + np.exp(-10 * (at * slopes + biases)))
        return hidden, w[37] / (1 + np.exp(-(hidden @ outgoing + w[36])))

    for epoch in range(1, epochs + 1):
        uniform = rng.binomial(200, 1 / (1 + np.exp((epoch / epochs - 0.5) / 0.07)))
        state, chain = rng.uniform(LOW, HIGH), []
        height = forward(state)[1]
        for jump in rng.logistic(0, 9, 700 - uniform).tolist():
            if LOW <= state + jump <= HIGH:
                proposed = forward(state + jump)[1]
                if rng.random() * height <= proposed:
                    state, height = state + jump, proposed
            chain.append(state)
        points = np.append(rng.uniform(LOW, HIGH, uniform), chain[500:])
        hidden, output = forward(points[:, None])
        delta = output * (1 - output / w[37])
        inner = 10 * delta[:, None] * outgoing * hidden * (1 - hidden)
        ends = [delta.sum(), output.sum() / w[37]]
        total = np.concatenate([points @ inner, inner.sum(axis=0), delta @ hidden, ends])
        integral, slope = (HIGH - LOW) * output.mean(), (HIGH - LOW) * total / 200
        for at, target in zip(x.tolist(), targets.tolist()):
            hidden, output = forward(at)
            delta = output * (1 - output / w[37])
            inner = 10 * delta * outgoing * hidden * (1 - hidden)
            own = np.concatenate([at * inner, inner, delta * hidden, [delta, output / w[37]]])
            a = (target - output / integral) / integral
            w += 1.25e-4 * (a * own + (0.01 * (1 - integral) - a * output / integral) * slope)
    return w


def paper_speed():
    x = MIXTURE.sample(200, 0).clip(LOW, HIGH)
    SoftConstrainedMLP.from_paper(epochs=1).fit(x)
    times = {}
    for name, changes in RUNS.items():
        model = SoftConstrainedMLP.from_paper(support=(LOW, HIGH), random_state=0, **changes)
        times[name] = seconds(model.fit, x, repeat=2)
        row(f"the paper's 60,000 epochs, {name}", f"{times[name]:.2f} s")
    plain = 200 * seconds(numpy_paper_run, x, 300, np.random.default_rng(0), repeat=2)
    ratio = plain / times["as printed"]
    row("as printed: times faster than NumPy (300 epochs, scaled)", f"{ratio:.0f} ({plain:.0f} s)")


def fitted(Model, truth, n, **settings):
    models = [Model(random_state=s, **settings).fit(truth.sample(n, s)) for s in SEEDS]
    return models, [ise(model.pdf, truth, over=truth.extent) for model in models]


def parzen_errors(truth, n, seeds):
    models = (ParzenWindow(support=truth.support).fit(truth.sample(n, s)) for s in seeds)
    return [ise(model.pdf, truth, over=truth.extent) for model in models]


def accuracy():
    for n in 200, 1000:
        models, errors = fitted(SoftConstrainedMLP, MIXTURE, n)
        name = f"SoftConstrainedMLP, mixture, n = {n:,}"
        row(f"{name}: median ISE", f"{np.median(errors):.4f}")
        row(f"{name}: worst ISE", f"{max(errors):.4f}")
        gap = max(abs(model.integral_curve_[-1] - 1) for model in models)
        row(f"{name}: worst distance of the trained integral from 1", f"{gap:.4f}")
        tuned = np.median(parzen_errors(MIXTURE, n, SEEDS))
        row(f"{name}: median ISE over tuned Parzen's", f"{np.median(errors) / tuned:.2f}")
    _, errors = fitted(ParzenNeuralNetwork, exponential(), 100, support=(0, None))
    row("ParzenNeuralNetwork, exponential, n = 100: median ISE", f"{np.median(errors):.4f}")
    _, errors = fitted(ParzenNeuralNetwork, MIXTURE, 200)
    row("ParzenNeuralNetwork, mixture, n = 200: median ISE", f"{np.median(errors):.4f}")


def other_densities(n=1000, seeds=range(3)):
    truths = BENCHMARK_DENSITIES.values()
    tuned = np.log([parzen_errors(truth, n, seeds) for truth in truths])
    for Model in NETWORKS:
        errors = [
            ise(Model(support=t.support, random_state=s).fit(t.sample(n, s)).pdf, t, over=t.extent)
            for t in truths
            for s in seeds
        ]
        ratios = np.exp((np.log(errors).reshape(tuned.shape) - tuned).mean(axis=1))
        name = f"{Model.__name__}, {len(truths)} densities, n = {n:,}: ISE over tuned Parzen's"
        row(name, f"{np.exp(np.log(ratios).mean()):.2f} (worst density {ratios.max():.1f})")


def fit_speed():
    small, large = MIXTURE.sample(1000, 0), MIXTURE.sample(10**6, 0)
    for Model in NETWORKS:
        fit, name = Model(random_state=0).fit, Model.__name__
        row(f"{name}: fit, n = 1,000", f"{seconds(fit, small, repeat=3):.3f} s")
        taken = seconds(fit, large)
        peak = peak_megabytes(fit, large)
        row(f"{name}: fit, n = 1,000,000", f"{taken:.2f} s, {peak:.0f} MB")


if __name__ == "__main__":
    header("what", "measured")
    with threadpool_limits(1):
        paper_speed()
        accuracy()
        other_densities()
        fit_speed()
