# %% [markdown]
# # The data, and how error is measured
#
# **Given only some numbers, can we recover the curve that they were drawn from, and how would we
# know?** That curve is the *probability density* $p(x)$: the area under it between two values is
# the chance that a number falls between them. So it is never negative, and its whole area is one.
#
# This series rebuilds three papers that learn such things with a small neural network. You need
# calculus and NumPy, and not the papers. Most notebooks have two parts. In the **lesson** you
# derive a method, write it, and watch it learn. The **audit** then tests what the paper claims for
# it. [One page](../docs/notation.md) lists the symbols and the references.
#
# Real data never shows its density, so both of Edmondo Trentin's papers draw their numbers from
# curves that are known. In this notebook you draw from those curves, make a first estimate, and
# build the yardstick by which all later estimates are judged.

# %% tags=["parameters"]
seed = 0
n_seeds = 20  # small: 3
n = 200

# %%
from math import comb

import numpy as np
from scipy import stats

from neuraldensity import metrics
from neuraldensity.companion.lessons.data import figures
from neuraldensity.companion.lessons.data.explorers import mixture_explorer
from neuraldensity.companion.style import show
from neuraldensity.distributions import exponential, fisher_tippett

# %% [markdown]
# ## Three lopsided bumps
#
# The 2016 paper's density has three bumps. An estimator never sees the curve. It sees only a
# *sample* of $n$ points, $x_1, \dots, x_n$, drawn independently: the grey ticks.

# %% tags=["cover"]
mixture = fisher_tippett()
x = mixture.sample(n, seed)
show(
    figures.density_and_sample(mixture, x),
    "trentin2016_fig2_mixture",
    "The mixture of Trentin (2016), Fig. 2, drawn from the paper's constants. Each bump rises "
    "steeply and falls slowly, and the sample's ticks crowd where the curve is high.",
)

# %% [markdown]
# Each bump is a Fisher-Tippett density, also called Gumbel's. Bump $k$ has a share $\pi_k$ of the
# probability, a location $\mu_k$ and a scale $\nu_k$. It is easiest to define by its *cumulative
# distribution function* $F_k(x)$, the chance of a value below $x$:
#
# $$F_k(x) = \exp\left(-e^{-(x - \mu_k) / \nu_k}\right)$$
#
# A density is the slope of its $F$. Differentiate, add the bumps in their shares, and you have the
# paper's Eq. 8:
#
# $$p(x) = \sum_{k=1}^{3} \frac{\pi_k}{\nu_k} \, e^{-(x - \mu_k) / \nu_k} \, F_k(x)$$
#
# The paper chose these bumps for their lean, or *skewness*, which troubles estimators that are
# built from symmetric pieces.

# %%
shares = np.array([0.3, 0.45, 0.25])
locations = np.array([-0.3, 0.0, 0.35])
scales = np.array([0.06, 0.07, 0.05])


def true_density(at):
    decay = np.exp(-(at[:, None] - locations) / scales)  # a row for each point, a column a bump
    return (shares / scales * decay * np.exp(-decay)).sum(axis=1)


grid = np.linspace(-0.5, 0.7, 2401)
assert np.allclose(true_density(grid), mixture.pdf(grid))
print(f"Area between -0.5 and 0.7: {np.trapezoid(true_density(grid), grid):.4f}")

# %% [markdown]
# The paper works on that interval, which we call $S$, and which leaves out very little.
#
# To draw a point, first pick a bump according to the shares. Then pick a *level* uniformly between
# 0 and 1, and find the $x$ at which $F_k$ reaches it. This works because the result lies below a
# given $x$ exactly when the level lies below $F_k(x)$, and the chance of that is $F_k(x)$. Solving
# for $x$ takes two logarithms.


# %%
def draw(n, rng):
    k = rng.choice(3, size=n, p=shares)
    level = rng.random(n)
    return locations[k] - scales[k] * np.log(-np.log(level))


many = draw(100_000, np.random.default_rng(seed))
for limit in (-0.2, 0.1, 0.4):
    print(f"Below {limit}: {np.mean(many < limit):.3f} of the draws, F = {mixture.cdf(limit):.3f}")
    assert abs(np.mean(many < limit) - mixture.cdf(limit)) < 0.01

# %% [markdown]
# The *seed* fixes the random numbers, so that a sample can be drawn again. In the explorer, raise
# the sample size and watch the bars settle onto the curve. Then change only the seed, to see how
# much of their shape is luck. The other sliders reshape the bumps; shares are scaled to sum to one.

# %%
mixture_explorer()

# %% [markdown]
# ## A cliff and a tail
#
# The 2006 slides use the exponential, $p(x) = e^{-x}$ for $x \ge 0$, which is hard in other ways.

# %%
show(
    figures.density_and_sample(exponential(), exponential().sample(100, seed), start=-0.5),
    "trentin2006_slide12_exponential",
    "The exponential density of Trentin (2006), slide 12. It jumps from zero to its highest "
    "value, and its long tail holds only a few scattered points.",
)

# %% [markdown]
# ## A first estimate
#
# The bars in the explorer were already an estimate of the density: a histogram. The share of the
# points that fall in a bin estimates the area above that bin. Divide by the bin's width, and you
# have a height. We write $\hat p$ for any estimate of $p$.


# %%
def histogram(at, x, bins=24):
    counts, edges = np.histogram(x, bins, range=(-0.5, 0.7))
    heights = counts / len(x) / np.diff(edges)
    return heights[np.digitize(at, edges[1:-1])]


show(
    figures.error_areas(grid, histogram(grid, x), mixture),
    "data_error_measures",
    "A histogram of the sample, and two ways to add up its error. Squaring the gap makes a few "
    "large misses count for more than many small ones.",
)

# %% [markdown]
# ## One number for the error
#
# The papers compare curves by eye. To give verdicts we need a number, and there are three usual
# ways to add up the gap between $\hat p$ and $p$.
#
# | measure | definition | it cares most about |
# | --- | --- | --- |
# | integrated squared error (ISE) | $\int (\hat p - p)^2 \, dx$ | the peaks, where gaps are large |
# | L1 error | $\int \lvert \hat p - p \rvert \, dx$ | misplaced probability, wherever it is |
# | Kullback-Leibler measure | $\int p \ln (p / \hat p) \, dx$ | values wrongly called unlikely |
#
# On a fine grid each integral is a sum. The package has the same three, with a grid that it chooses
# itself, and later notebooks use those.


# %%
def ise(estimate):
    return np.trapezoid((estimate - true_density(grid)) ** 2, grid)


def estimate(at):
    return histogram(at, x)


packaged = metrics.ise(estimate, mixture, over=(-0.5, 0.7))
assert np.isclose(ise(estimate(grid)), packaged, rtol=0.02)
for measure in (metrics.ise, metrics.l1, metrics.kullback_leibler):
    print(f"{measure.__name__}: {measure(estimate, mixture, over=(-0.5, 0.7)):.3f}")
print(f"ISE of a flat line that ignores the data: {ise(np.full(len(grid), 1 / 1.2)):.3f}")

# %% [markdown]
# The Kullback-Leibler measure is infinite as soon as one bin is empty, because the histogram then
# calls impossible what is only rare. So we mostly use the ISE, and the flat line gives it a scale.
#
# ## One sample proves little
#
# Draw a fresh sample and the error changes, often by more than the gap between two good methods.

# %%
seeds = range(seed, seed + n_seeds)
errors = {}
for size in (50, 200, 1000, 5000):
    bins = round(4 * size ** (1 / 3))  # more points can afford narrower bins
    errors[size] = [ise(histogram(grid, mixture.sample(size, s), bins)) for s in seeds]
show(
    figures.errors_by_size(errors),
    "data_error_by_seed",
    "A histogram's error for each seed. It falls as the sample grows, but at any one size the "
    "luckiest sample does far better than the unluckiest.",
)
print(f"ISE with 200 points: from {min(errors[200]):.2f} to {max(errors[200]):.2f}")

# %% [markdown]
# ## How the audits reach a verdict
#
# So an audit gives each claim a statistic and a threshold, such as "the network's ISE is at most
# 0.8 of the Parzen window's", and tries it on many seeds. How many must agree? Suppose that a seed
# were as likely to miss the threshold as to meet it, like a tossed coin. This is the chance of a
# majority at least so large, one way or the other, and using it is called the *sign test*:

# %%
for agree, total in [(14, 20), (15, 20), (8, 10), (9, 10), (5, 5), (6, 6)]:
    chance = 2 * sum(comb(total, k) for k in range(agree, total + 1)) / 2**total
    assert np.isclose(chance, stats.binomtest(agree, total).pvalue)
    print(f"{agree} of {total}: {chance:.1%}")

# %% [markdown]
# We ask for a chance below 5%, and for three quarters of the seeds in any case. That is 15 of 20,
# 9 of 10, or 6 of 6. Five seeds can never decide.
#
# | verdict | meaning |
# | --- | --- |
# | **holds** | enough seeds meet the threshold, with the method as printed |
# | **holds with a stated change** | they do once the method is altered, and we say how |
# | **does not hold** | as many seeds miss the threshold |
# | **inconclusive** | neither |
# | **not testable** | the claim rests on something that our copy of the paper has lost |
#
# The thresholds are ours, and we set them after trials. So the audits use other seeds, numbered
# from 1000, which played no part in that. A lesson uses seed 0, and never one chosen for its looks.
#
# Our copies of the papers have no pictures. Where a caption names one of their figures, we have
# drawn the experiment that the text describes.

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (on paper).** Measure $x$ in millimetres instead of centimetres, so that every value
# is ten times larger. What happens to the density, and to each of the three measures of error?
#
# <details><summary>Solution</summary>
#
# The area must stay one, so a curve that is ten times wider is ten times lower: the new density at
# $10 x$ is $p(x) / 10$, and likewise for $\hat p$. In each integral, $dx$ grows tenfold.
#
# In the L1 error the gap shrinks tenfold, so nothing changes. In the Kullback-Leibler measure $p$
# shrinks tenfold and the ratio stays, so nothing changes either. In the ISE the squared gap shrinks
# a hundredfold, so **the ISE falls tenfold**. It has units. Compare ISEs on one density only, or
# compare their ratios, as the audits do.
#
# </details>

# %% [markdown]
# **Exercise 2.** Give the histogram of `x` 4 bins, then 24, then 200. Which is best, and what goes
# wrong with each of the others?
#
# <details><summary>Solution</summary>
#
# Four bins cannot follow the bumps, whatever the sample. With 200, a bin holds about one point, and
# its height is mostly luck. The next notebook calls these two faults *bias* and *variance*.
#
# ```python
# few, some, many = (ise(histogram(grid, x, bins)) for bins in (4, 24, 200))
# print(few, some, many)
# assert some < few / 2 and some < many / 2
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** Is the lean of the bumps visible in a small sample? The third bump gets about 50
# of the 200 points. Draw 50 points from it, a thousand times. How often is their mean above their
# median, as it is for the bump itself?
#
# <details><summary>Solution</summary>
#
# About nineteen times in twenty. So the lean is there to be found, though an unlucky sample hides
# it.
#
# ```python
# levels = np.random.default_rng(0).random((1000, 50))
# samples = locations[2] - scales[2] * np.log(-np.log(levels))
# leaning = np.mean(samples.mean(axis=1) > np.median(samples, axis=1))
# print(leaning)
# assert 0.92 < leaning < 0.98
# ```
#
# </details>

# %% [markdown]
# ## What we found
#
# - The mixture tests whether an estimator can follow lopsided peaks, and the exponential whether it
#   can follow an edge and a thin tail.
# - On 200 points from the mixture a histogram has an ISE of about 0.1 to 0.2. That is the figure to
#   beat.
# - The luck of the sample alone moves that figure by a factor of two, so one picture cannot settle
#   a comparison.

# %% [markdown] tags=["navigation"]
# ---
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual) ·
# [Next: 02 baselines →](02_baselines.ipynb)
