# %% [markdown]
# # The Parzen neural network
#
# A Parzen window keeps every data point, and its estimate is jagged or blurred according to one
# number. **Can a small network learn the density from the window, and then do better than its
# teacher?** Trentin's 2006 slides say that it can.
#
# In this notebook you write that network in NumPy, derive its learning rule, and watch it learn.
# You need the chain rule, and the Parzen window of [notebook 02](02_baselines.ipynb). The symbols
# are collected on [one page](../docs/notation.md).

# %% tags=["parameters"]
seed = 0
n_seeds = 20  # small: 2
updates = 200_000  # small: 20_000
many_updates = 12_000_000  # small: 40_000

# %%
import numpy as np
import pandas as pd

from neuraldensity import ParzenNeuralNetwork, ParzenWindow, mlp
from neuraldensity.companion.claims import OURS, Claim, audit_seeds, over_seeds
from neuraldensity.companion.drawing import network_diagram
from neuraldensity.companion.lessons.parzen_network import figures, study
from neuraldensity.companion.lessons.parzen_network.explorers import network_explorer
from neuraldensity.companion.style import about, show, table
from neuraldensity.companion.verdicts import closing_table
from neuraldensity.distributions import exponential
from neuraldensity.papers.parzen_network import parzen_neural_network

# %% [markdown]
# ## Why a density is hard for a network
#
# Networks estimate *probabilities* all the time, and slide 9 calls that the easy task. Suppose that
# each point $x$ comes with a label, 1 or 0. A network that is trained to give the labels, with the
# least squared error, learns their average at each $x$, and that average is the probability of a 1.
# The data supply the targets, and a last squashing step keeps the answer between 0 and 1.
#
# A *density* has neither comfort. The data are bare points, and none of them comes with the height
# of the curve above it. And the rule that a density must obey, that its area is one, concerns all
# values of $x$ at once, so no squashing of a single output can enforce it.
#
# It is tempting just to make the output as high as possible at the data, which is maximum
# likelihood. But with nothing to hold down its area, the network simply raises its output
# everywhere. Trentin met this "divergence problem" in speech recognition (slides 2 to 4), and it is
# the motive for both of his papers. [Notebook 08](08_hybrid_hmm.ipynb) shows it happening.
#
# The slides' way out is to **make up the missing targets**, and then to train as usual.
#
# ## Step 1: make up the targets
#
# Here are $n = 100$ draws $x_1, \dots, x_n$ from the density $p(x) = e^{-x}$. At each of them, ask
# a Parzen window what the density is, using all the points *but that one*. With a Gaussian window
# $\varphi$ of width $h$, the target for $x_i$ is
#
# $$y_i = \frac{1}{n - 1} \sum_{i' \ne i} \frac{1}{h}\,\varphi\!\left(\frac{x_i - x_{i'}}{h}\right),
# \qquad h = \frac{h_1}{\sqrt{n}}.$$
#
# The constant $h_1$ is ours to choose, and slide 12 takes 0.2. (With $d$ variables, the $1/h$
# before the window becomes $1/h^d$, and nothing else changes.)


# %%
def parzen_targets(x, h):
    gaps = (x[:, None] - x[None, :]) / h  # row i: from x[i] to every point
    windows = np.exp(-(gaps**2) / 2) / np.sqrt(2 * np.pi) / h
    np.fill_diagonal(windows, 0)  # leave each point's own window out
    return windows.sum(axis=1) / (len(x) - 1)


n, h1 = 100, 0.2
h = h1 / np.sqrt(n)
x = exponential().sample(n, seed)
y = parzen_targets(x, h)

# %%
show(
    figures.targets(x, y),
    "trentin2006_targets",
    "The training set of slide 10. Each dot is a data point and its made-up target. Any one "
    "target may be far off, but they fall on both sides of the true density.",
)

# %% [markdown]
# Why leave the point out? Given $x_i$, the other points are independent draws from $p$, so each
# term of the sum has the same mean, and so has the target:
#
# $$\mathbb{E}\, y_i = \int \frac{1}{h}\,\varphi\!\left(\frac{x_i - x}{h}\right) p(x)\, dx
# \;\approx\; p(x_i).$$
#
# That is the true density, blurred over a width $h$. A narrow window blurs very little, and this is
# the sense in which slide 11 calls the targets "unbiased". The point's own window is different. It
# is always centred on $x_i$, whatever the density is there, so it would add about
# $\varphi(0) / (n h) = 0.2$ to every target.
#
# So a narrow window gives targets that are right on average and very noisy. What we need next is
# something that averages.
#
# ## Step 2: a network
#
# Our network is a *multilayer perceptron* (MLP), and is built from a single curve, the logistic
# function $s(z) = 1 / (1 + e^{-z})$. This is a smooth step, which rises from 0 to 1 as $z$ passes
# zero.

# %%
show(
    network_diagram(),
    "trentin2006_network",
    "The network. The input feeds M hidden units, each a smooth step. The output adds them up with "
    "weights, and passes the sum through one more step, whose height is learnt.",
)

# %% [markdown]
# Read the diagram from left to right.
#
# 1. There are $M$ *hidden units*. Unit $j$ has a weight $u_j$ and a bias $b_j$, and its *activity*
#    is $a_j = s(u_j x + b_j)$. As a function of $x$, that is a step at $x = -b_j / u_j$, whose
#    steepness and direction are set by $u_j$.
# 2. The steps are added up, with weights $v_j$ and a bias $c$, to give $z = \sum_j v_j a_j + c$. A
#    step up and then a step down make a bump, and enough bumps can draw any continuous curve on an
#    interval. That is the "universal approximation" of slide 9.
# 3. The output is $f(x) = \lambda\, s(z)$. The step keeps it positive, as a density must be. A
#    density may also exceed one, so the step's height $\lambda$, its *amplitude*, is learnt too.
#
# We keep all the $3M + 2$ numbers in one vector $w$, and call them all weights. The slides name no
# architecture, so $M = 6$ is our choice. The weights start small and random, because units that
# start alike would stay alike.


# %%
def logistic(z):
    return 1 / (1 + np.exp(-z))


def unpack(w):
    u, b, v = w[:-2].reshape(3, -1)
    return u, b, v, w[-2], w[-1]


def network(points, w):
    """The output f at each of an array of points."""
    u, b, v, c, amplitude = unpack(w)
    a = logistic(points[:, None] * u + b)  # a row for each point, a column for each unit
    return amplitude * logistic(a @ v + c)


hidden = 6
start = np.append(np.random.default_rng(seed).uniform(-0.5, 0.5, 3 * hidden + 1), 1.0)

# %% [markdown]
# ## Step 3: which way is downhill?
#
# Take one point $x$ with its target $y$. The network's miss there is measured by the *criterion*
#
# $$C = \tfrac12 \bigl(y - f(x)\bigr)^2.$$
#
# *Gradient descent* moves each weight a little way against the slope of $C$. With a small step size
# $\eta$, the change is
#
# $$\Delta w = -\eta\, \frac{\partial C}{\partial w}
# = \eta\, \bigl(y - f(x)\bigr)\, \frac{\partial f}{\partial w}.$$
#
# In words: if the output is too low, move each weight in the direction that raises it. All that we
# lack is $\partial f / \partial w$. *Backpropagation* finds it by the chain rule, starting at the
# output and walking back through the diagram.
#
# **The slope of a step.** Differentiating $s$ gives $e^{-z} / (1 + e^{-z})^2$, which is
#
# $$s'(z) = s(z)\,\bigl(1 - s(z)\bigr).$$
#
# So a unit's slope comes free with its value. It is nearly zero when the value is near 0 or 1, and
# such a unit, said to be *saturated*, learns very slowly.
#
# **The output.** From $f = \lambda\, s(z)$ we get the derivative for the amplitude, and one for
# $z$, which we name $\delta$ because everything else will need it:
#
# $$\frac{\partial f}{\partial \lambda} = s(z), \qquad
# \delta = \frac{\partial f}{\partial z} = \lambda\, s(z)\,\bigl(1 - s(z)\bigr).$$
#
# **The output's weights.** These act on $f$ only through $z = \sum_j v_j a_j + c$, so
#
# $$\frac{\partial f}{\partial v_j} = \delta\, a_j, \qquad \frac{\partial f}{\partial c} = \delta.$$
#
# **Back through a hidden unit.** Nudge the input $u_j x + b_j$ of unit $j$. Its activity changes by
# $a_j (1 - a_j)$ times the nudge, $z$ changes by $v_j$ times that, and $f$ by $\delta$ times that.
# The product is the unit's own delta:
#
# $$\delta_j = \delta\, v_j\, a_j (1 - a_j).$$
#
# **The hidden weights.** These act on $f$ only through that input, so
#
# $$\frac{\partial f}{\partial u_j} = \delta_j\, x, \qquad
# \frac{\partial f}{\partial b_j} = \delta_j.$$
#
# Notice the pattern. The derivative for a weight is the delta at the head of its arrow times the
# value at its tail. A deeper network only repeats the step back, with each unit summing what
# reaches it from the layer above.


# %%
def output_and_gradient(point, w):
    """f at one point, and its derivative for each weight, in the order of w."""
    u, b, v, c, amplitude = unpack(w)
    a = logistic(u * point + b)  # forwards
    s = logistic(v @ a + c)
    delta = amplitude * s * (1 - s)  # and backwards
    deltas = delta * v * a * (1 - a)
    return amplitude * s, np.concatenate([deltas * point, deltas, delta * a, [delta, s]])


# %% [markdown]
# Never trust a gradient that you have not checked. Nudge each weight up and down in turn, and see
# whether the output changes as the formulas say.

# %%
nudge = 1e-6
measured = [
    (network(x, start + step)[0] - network(x, start - step)[0]) / (2 * nudge)
    for step in nudge * np.eye(len(start))
]
np.testing.assert_allclose(output_and_gradient(x[0], start)[1], measured, atol=1e-8)
print(f"All {len(start)} derivatives agree with finite differences.")

# %% [markdown]
# ## Step 4: learn
#
# Visit the points one at a time, and take a step after each. This is *on-line* learning, and one
# pass through the data is an *epoch*. The slides give no step size, so $\eta = 0.05$ is ours too.


# %%
def train(w, x, y, epochs, eta=0.05):
    """The weights at the start, and after each epoch."""
    history = [w]
    for _ in range(epochs):
        for point, target in zip(x, y):
            output, gradient = output_and_gradient(point, w)
            w = w + eta * (target - output) * gradient
        history.append(w)
    return history


epochs = updates // n
history = train(start, x, y, epochs)

# %% tags=["cover"]
show(
    figures.learning(network, history, x, y),
    "trentin2006_learning",
    "Your network learns. Left: its output starts nearly flat, and bends to pass through the cloud "
    "of targets. Right: the criterion soon falls to what the true density would score. Below that "
    "line, the network is learning accidents of this sample, such as the shoulder near 0.5.",
)

# %% [markdown]
# That is the whole of the **Parzen neural network** (PNN) of slide 10: make the targets, train on
# them, and use the network as the estimate. The sample can now be thrown away.
#
# The package has the same algorithm, compiled. From the same start it should arrive at the same
# weights, after all those steps. From here on we use it, for its speed.

# %%
compiled = mlp.Network(np.array([1, hidden, 1]), start.copy(), output=mlp.AMPLITUDE)
parzen_neural_network(x[:, None], h1, compiled, learning_rate=0.05, epochs=epochs)
np.testing.assert_allclose(compiled.weights, history[-1], atol=1e-6)
print(f"After {epochs * n:,} steps, the package has the same weights as you.")

# %% [markdown]
# ## How can the pupil beat the teacher?
#
# The network has seen nothing but the Parzen window's opinions. Yet compare their integrated
# squared errors (ISE), the measure of [notebook 01](01_data.ipynb):

# %%
teacher = ParzenWindow(bandwidth=h).fit(x)
print(f"ISE of the Parzen window: {about(study.error(teacher.pdf), '.3f')}")
print(f"ISE of your network:      {about(study.error(lambda at: network(at, history[-1])), '.3f')}")

# %% [markdown]
# The window's error is nearly all noise, which goes up here and down there. Six gentle steps cannot
# follow such wiggles, so the best that they can do is to run through the middle, which is near the
# truth. The network does the smoothing that the narrow window left undone.
#
# This argument also says when it will fail. A window that is too *wide* makes an error that is not
# noise: all its targets near zero are too low, because much of each window spills over the edge.
# The network will copy that faithfully. Move the width both ways, and watch the network retrain.

# %%
network_explorer(seed, updates)

# %% [markdown]
# ## What the network does not promise
#
# Slide 11 adds some cautions. The output must not be negative, and besides our step with an
# amplitude it offers a straight line that is clipped at zero, $f = \max(z, 0)$. The estimator
# `ParzenNeuralNetwork.from_paper` wraps the algorithm that you wrote, with a random start of its
# own, and has both.

# %%
settings = {"bandwidth": h, "support": (0, None), "epochs": epochs, "random_state": seed}
models = {
    output: ParzenNeuralNetwork.from_paper(output=output, **settings).fit(x)
    for output in ("sigmoid", "clipped")
}
show(
    figures.outputs(x, y, models),
    "trentin2006_slide11",
    "The two output units of slide 11, trained on the same targets. Both follow the data, and "
    "neither has an integral of exactly one.",
)

# %% [markdown]
# Nothing in the training asks for an area of one, so **the output is not quite a density**. And the
# network is taught **only where there are data**. In a gap, or beyond the last point, it may do
# anything, as Exercise 3 shows. The [next notebook](04_soft_constrained_mlp.ipynb) takes up the
# first of these faults.
#
# ## Exercises

# %% [markdown]
# **Exercise 1 (on paper).** Derive $\partial f / \partial w$ for the clipped output,
# $f = \max(z, 0)$. What happens if the first weights make $z$ negative at every data point?
#
# <details><summary>Solution</summary>
#
# Only the first step of the derivation changes. There is no amplitude, and
# $\delta = \partial f / \partial z$ is 1 where $z > 0$ and 0 where $z < 0$. The rest stands:
# $\delta a_j$ for $v_j$, $\delta$ for $c$, $\delta_j x$ for $u_j$ and $\delta_j$ for $b_j$, with
# $\delta_j = \delta\, v_j\, a_j (1 - a_j)$.
#
# Every one of these has the factor $\delta$. If $z < 0$ at every point, then every step is zero,
# however large the error, and the output stays at zero for ever. So the package starts a clipped
# network with a positive $c$ and small $v_j$.
#
# </details>

# %% [markdown]
# **Exercise 2.** Leave each point's own window *in* its target, and train again for 300 epochs.
# First predict the output at $x = 4$, where the truth is 0.02, and the area between 0 and 6.
#
# <details><summary>Solution</summary>
#
# Every target gains about $\varphi(0) / (n h) = 0.2$. This error is not noise, so the network keeps
# it: the tail stays near 0.2, and the area grows by about $6 \times 0.2$.
#
# ```python
# own_window = 1 / np.sqrt(2 * np.pi) / h
# biased = train(start, x, ((n - 1) * y + own_window) / n, epochs=300)[-1]
# grid = np.linspace(0, 6, 601)
# for w in (history[-1], biased):
#     print(network(np.array([4.0]), w), np.trapezoid(network(grid, w), grid))
# assert network(np.array([4.0]), biased) > 0.15
# assert np.trapezoid(network(grid, biased), grid) > 1.8
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** Our pictures begin at zero. How much area has your network between $-3$ and $0$,
# where the truth has none? Mend this by adding to the training set, with no change to `train`.
#
# <details><summary>Solution</summary>
#
# It has more area there than a whole density should have, and more again further left: no point
# ever told it to come down. Add some made-up points where there are no data, with the Parzen
# window's estimate, which is zero there, as their target. The default `ParzenNeuralNetwork()` does
# this, and calls them anchors.
#
# ```python
# anchors = np.linspace(-3, -0.1, 30)
# order = np.random.default_rng(seed).permutation(n + len(anchors))
# more_x, more_y = np.append(x, anchors)[order], np.append(y, 0 * anchors)[order]
# anchored = train(start, more_x, more_y, epochs=800)[-1]
#
# left = np.linspace(-3, 0, 301)
# before, after = (np.trapezoid(network(left, w), left) for w in (history[-1], anchored))
# print(before, after)
# assert before > 1 and after < 0.3
# ```
#
# </details>

# %% [markdown]
# ## The audit
#
# One sample proves little. We now measure the slides' claims on 20 fresh samples, each with its own
# first weights. We set the thresholds after trials on other seeds, and these played no part in
# that. The audit takes about 20 seconds on two cores.
#
# ### The slides' six experiments
#
# Slides 12 to 14 vary the width of the window, and slides 15 to 17 the size of the sample. Our copy
# has their settings but has lost their pictures, so we can rerun them but cannot compare.

# %%
seeds = audit_seeds(seed, n_seeds)
show(
    figures.teachers_and_pupils(study.slide_pairs([14, 12, 13], seed, updates)),
    "trentin2006_slides12-14",
    "The experiments of slides 12 to 14. As the window widens, the Parzen estimate (top) changes a "
    "great deal, and the network that it teaches (bottom) very little.",
)

# %%
show(
    figures.teachers_and_pupils(study.slide_pairs([15, 16, 17], seed, updates)),
    "trentin2006_slides15-17",
    "The experiments of slides 15 to 17. Ten points are too few for either method. With more, the "
    "network closes in on the truth while the window is still jagged.",
)

# %% [markdown]
# The slides' windows are very narrow, which suits the network and makes its teacher easy to beat.
# So we add two rivals from notebook 02. The *tuned* window has a cross-validated width. The
# *reflected* one is tuned too, and is also told that the density ends at zero. In effect the
# network is told the same, since we never look at it below zero.
#
# Here is the median ISE of each, between 0 and 6. The network's output is taken as it is, with no
# rescaling.

# %%
runs = pd.concat(over_seeds(study.slide_errors, seeds, updates=updates))
methods = ["Parzen", "tuned", "reflected", "PNN"]
table(runs.groupby(["slide", "n", "h1"])[methods].median(), exact=["h1"], spec=".2g")

# %%
by_slide = runs.pivot(index="seed", columns="slide")
over_teacher = by_slide["PNN"] / by_slide["Parzen"]
generalises = Claim(
    "The PNN infers a general law, where the window memorises its sample",
    source="Trentin 2006, slide 19 (ii)",
    statistic="its ISE over its teacher's, as a geometric mean over the six slides",
    values=np.exp(np.log(over_teacher).mean(axis=1)),
    at_most=1,
)
generalises

# %%
beats_tuned, beats_reflected = (
    Claim(
        f"On the exponential, the PNN beats a window that is {description}",
        source=OURS,
        statistic="its ISE over that window's, with the settings of slide 16",
        values=by_slide["PNN"][16] / by_slide[rival][16],
        at_most=1,
    )
    for rival, description in {"tuned": "tuned", "reflected": "tuned and reflected"}.items()
)
for rival, claim in {"tuned": beats_tuned, "reflected": beats_reflected}.items():
    print(f"On slide 16 the PNN beats the {rival} window in {claim.met.sum()} of {n_seeds} seeds.")

# %% [markdown]
# Tuning alone does not catch up with the network, because a window of any width sags at the edge.
# It is the reflection that closes the gap. Bear in mind that this density is kind to the network:
# the tail of a single logistic step is already an exponential.
#
# ### Does the window matter less?
#
# Slide 19 concludes that the network depends less than its teacher on the window's width. We extend
# the slides' range of $h_1$ until the window is too wide as well as too narrow.

# %%
by_width = np.array(over_seeds(study.width_errors, seeds, n=n, updates=updates))
show(
    figures.widths(by_width),
    "trentin2006_slide19_width",
    "Slide 19 (v): error against the window's width, as the median and the middle half of the "
    "seeds. The network is protected on one side. It removes a narrow window's noise, but cannot "
    "restore what a wide one has blurred.",
)

# %%
parzen_range, network_range = np.ptp(by_width, axis=2).T
width_matters_less = Claim(
    "The PNN is less sensitive than the Parzen window to the window's width",
    source="Trentin 2006, slide 19 (v)",
    statistic="range of its ISE over the range of its teacher's, for h1 from 0.1 to 3.2",
    values=network_range / parzen_range,
    at_most=0.5,
)
width_matters_less

# %% [markdown]
# The slide also says that the network's accuracy is basically independent of the window's form. So
# swap the Gaussian for a box. The slides give every window the same $h$, but a box of width $h$ has
# less than a third of the Gaussian's spread, so we also try a box with the same spread.

# %%
show(
    figures.teachers_and_pupils(study.form_pairs(seed, n, h1, updates)),
    "trentin2006_slide19_window",
    "Slide 19 (iv): three windows on one sample. The box of the same h gives a far noisier Parzen "
    "estimate (top), but the three networks (bottom) are much alike.",
)

# %%
by_form = pd.concat(over_seeds(study.form_errors, seeds, n=n, h1=h1, updates=updates))
table(by_form.groupby("window", sort=False).median().add_prefix("median ISE, "), spec=".2g")

# %% [markdown]
# With the same $h$, the box costs the network a small fraction of what it costs the window, and
# that is what we test. "Independent" is still too strong, for the network's own small error does
# grow. With the same spread, the form matters to neither method.
#
# ### A harder density, on a fair budget
#
# The slides try only the exponential. On the three peaks of the next notebook we borrow that
# notebook's network, with 12 steep units, and keep slide 16's $h_1$. We train it once for the
# 200,000 steps that sufficed above, and once for the 12 million that the next notebook's method
# gets. Every estimate is rescaled to an area of one, as it will be there.
#
# We also try `ParzenNeuralNetwork()` with no arguments, which departs from the slides in
# [several ways](../docs/trentin.md) so as to need no settings. It rescales the input, adds the
# anchors of Exercise 3, and trains on all the points at once, from several starts.

# %%
budgets = {"brief": updates, "long": many_updates}
show(
    figures.three_peaks(study.peak_curves(seed, **budgets)),
    "trentin2006_mixture",
    "The PNN on three peaks, which the slides do not try. Trained briefly, it has not found them "
    "all. Given the next notebook's budget it has, as has the package's default.",
)

# %%
on_peaks = pd.DataFrame(over_seeds(study.peak_errors, seeds, **budgets))
table(on_peaks.agg(["median", "max"]).T.rename_axis("ISE on three peaks"), spec=".2g")

# %% [markdown]
# A network that stops early looks like a method that fails. With an equal budget, the plain PNN is
# about level with a tuned window, though typically a little behind. Here it does not beat its
# teacher, the first row, whose width happens to be nearly right and leaves little noise to remove.
#
# ### All the verdicts

# %%
gaussian, box = by_form.loc["Gaussian"].to_numpy(), by_form.loc["box, same h"].to_numpy()
parzen_change, network_change = np.abs(box - gaussian).T
closing_table(
    Claim(
        "The leave-one-out targets are unbiased",
        source="Trentin 2006, slide 11",
        statistic="sum of the targets over the sum of the true densities",
        values=[study.target_bias(each, n, h1) for each in seeds],
        at_least=0.8,
        at_most=1.2,
    ),
    Claim(
        "The PNN is not necessarily a density",
        source="Trentin 2006, slide 11",
        statistic="largest distance of its integral from one, over the six slides",
        values=(by_slide["integral"] - 1).abs().max(axis=1),
        at_least=0.05,
    ),
    Claim(
        "The estimates of the exponential are as pictured",
        source="Trentin 2006, slides 12-17",
        untestable="our copy has lost the pictures, and the slides name no network",
    ),
    Claim(
        "A small PNN can replace the whole sample",
        source="Trentin 2006, slide 19 (i, iii)",
        statistic=f"ISE of {len(start)} weights over that of the 1,000 windows that taught them",
        values=over_teacher[17],
        at_most=1,
    ),
    generalises,
    Claim(
        "The PNN's accuracy is basically independent of the window's form",
        source="Trentin 2006, slide 19 (iv)",
        statistic="change in its ISE over the change in its teacher's, for a box of the same h",
        values=network_change / parzen_change,
        at_most=0.25,
    ),
    width_matters_less,
    beats_tuned,
    beats_reflected,
    Claim(
        "On three peaks, the PNN is about level with a tuned window",
        source=OURS,
        statistic="its ISE after long training over that window's",
        values=on_peaks["PNN, long training"] / on_peaks["tuned Parzen"],
        at_most=1.5,
    ),
)

# %% [markdown]
# ## What we found
#
# - The method is as simple as the slides say, and on their example it works. Twenty weights come
#   closer to the truth than the window that taught them, and depend less on its width and form.
# - On that example the network also beats a tuned window. A window that is reflected at the edge as
#   well is about its equal or better, but has to keep all the data.
# - On three peaks the network needs far more training, and is then about level with a tuned window.
# - Its output is no density until it is divided by its integral, and it is free wherever there are
#   no data. The next notebook makes the integral part of the training.

# %% [markdown] tags=["navigation"]
# ---
# [← Previous: 02 baselines](02_baselines.ipynb) ·
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual) ·
# [Next: 04 soft constrained mlp →](04_soft_constrained_mlp.ipynb)
