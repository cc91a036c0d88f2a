# %% [markdown]
# # The data, and how error is measured
#
# **Given only some numbers, can we recover the curve that they were drawn from, and how would we
# know?** That curve is the *probability density*: the area under it between two values is the
# chance that a number falls between them. Real data never shows its density, so both of Edmondo
# Trentin's papers draw their numbers from curves that are known. This notebook meets those two
# curves, and the yardstick that the next three use.

# %% tags=["parameters"]
seed = 0
n_seeds = 20  # small: 3
n = 200

# %%
import numpy as np
from scipy import stats

from neuraldensity.companion.claims import Claim
from neuraldensity.companion.lessons.data.explorers import mixture_explorer
from neuraldensity.companion.lessons.data.figures import (
    density_and_sample,
    error_areas,
    errors_by_size,
)
from neuraldensity.companion.style import show, source
from neuraldensity.distributions import exponential, fisher_tippett
from neuraldensity.metrics import ise, kullback_leibler, l1

seeds = range(seed, seed + n_seeds)

# %% [markdown]
# ## Three lopsided bumps
#
# The 2016 paper's density has three bumps. To draw a number, pick a bump (the first 30% of the
# time, the second 45%, the third 25%) and then draw from it. An estimator sees only the grey ticks.

# %%
mixture = fisher_tippett()
x = mixture.sample(n, seed)
show(
    density_and_sample(mixture, x),
    "trentin2016_fig2_mixture",
    "Trentin (2016), Fig. 2: the Fisher-Tippett mixture and a sample from it",
)

# %% [markdown]
# Each bump is a Fisher-Tippett density, also called Gumbel's, with a weight $\Pi_i$, a location
# $\mu_i$ and a scale $\beta_i$. This is the paper's Eq. 8:
#
# $$p(x) = \sum_{i=1}^{3} \frac{\Pi_i}{\beta_i} \exp\left(-z_i - e^{-z_i}\right),
# \qquad z_i = \frac{x - \mu_i}{\beta_i}$$
#
# A bump rises steeply and falls slowly. The paper chose it for that, to trouble estimators that
# are built from symmetric pieces. Does the lean show in as few points as one bump gets?

# %%
lightest, share = mixture.components[2], mixture.weights[2]
Claim(
    "The mixture's components are skewed to the right",
    source="Trentin 2016, Fig. 2",
    statistic="sample skewness of the lightest component's share of the points",
    values=[stats.skew(lightest.rvs(round(share * n), random_state=s)) for s in seeds],
    at_least=0,
)

# %% [markdown]
# The paper works on the interval from -0.5 to 0.7, which leaves out very little.

# %%
print(f"Mass inside {mixture.extent}: {np.diff(mixture.cdf(mixture.extent))[0]:.4f}")

# %% [markdown]
# Reshape the mixture below. Weights are relative, so they need not sum to one. Moving only the
# seed shows how much of a histogram's shape is luck.

# %%
mixture_explorer()

# %% [markdown]
# ## A cliff and a tail
#
# The 2006 slides use the exponential, $p(x) = e^{-x}$ for $x \ge 0$. It is hard in other ways: it
# jumps from zero to its highest value, and its tail holds only a few scattered points.

# %%
show(
    density_and_sample(exponential(), exponential().sample(100, seed)),
    "trentin2006_slide12_exponential",
    "Trentin (2006), slide 12: the exponential density and a sample from it",
)

# %% [markdown]
# ## One number for the error
#
# The papers compare curves by eye. To give verdicts we need a number. Take the simplest estimate,
# a histogram, and look at the gap between it and the truth.


# %%
def histogram(x):
    bins = round(4 * len(x) ** (1 / 3))
    return stats.rv_histogram(np.histogram(x, bins), density=False)


show(
    error_areas(histogram(x), mixture),
    "data_error_measures",
    "A histogram of the sample, its L1 error and its integrated squared error",
)

# %% [markdown]
# With $p$ the truth and $\hat p$ the estimate, there are three usual ways to add up the gap.
#
# | measure | definition | it cares most about |
# | --- | --- | --- |
# | integrated squared error (ISE) | $\int (\hat p - p)^2 \, dx$ | the peaks, where gaps are large |
# | L1 error | $\int \lvert \hat p - p \rvert \, dx$ | misplaced probability, wherever it is |
# | Kullback-Leibler measure | $\int p \ln (p / \hat p) \, dx$ | values wrongly called unlikely |
#
# Each is a weighted sum over points that crowd wherever either density has detail:

# %%
source(ise)

# %%
for measure in (ise, l1, kullback_leibler):
    print(f"{measure.__name__}: {measure(histogram(x), mixture):.3f}")

# %% [markdown]
# The last is infinite, because a histogram calls everything beyond its data impossible. So we
# mostly use the ISE. For scale, here is the ISE of a flat line that ignores the data:

# %%
print(f"{ise(stats.uniform(-0.5, 1.2), mixture):.3f}")

# %% [markdown]
# ## One sample proves little
#
# Draw a fresh sample and the error changes, often by more than the gap between two good methods.

# %%
errors = {
    size: [ise(histogram(mixture.sample(size, s)).pdf, mixture) for s in seeds]
    for size in (50, 200, 1000, 5000)
}
show(errors_by_size(errors), "data_error_by_seed", "A histogram's error, by sample size and seed")
print(f"ISE with 200 points: from {min(errors[200]):.2f} to {max(errors[200]):.2f}")

# %% [markdown]
# So each claim in these notebooks names a statistic and a threshold, and is tried on many seeds.
# It **holds** if at least three quarters of them meet the threshold, **does not hold** if three
# quarters miss it, and is otherwise **inconclusive**. If the method had to be altered first, it
# **holds with a stated change**. Pictures always show the first seed.
#
# ## What we found
#
# - The mixture tests whether an estimator can follow lopsided peaks, and the exponential whether it
#   can follow an edge and a thin tail.
# - On 200 points from the mixture a histogram has an ISE of 0.1 to 0.2. That is the figure to beat.
# - The luck of the sample alone moves that figure by a factor of two.
#
# ## Things to try
#
# 1. Slide two bumps together. How many points does the histogram need to tell them apart?
# 2. Change the 4 in `histogram` to 1, and then to 16. Which mistake costs more?
# 3. Multiply the locations and scales by ten, with `fisher_tippett(locations=..., scales=...)`.
#    Which of the three measures depends on the units?
#
# Next: [the two classical estimators](02_baselines.ipynb).
