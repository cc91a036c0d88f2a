# %% [markdown]
# # Beyond the papers: NeuralDensity
#
# Trentin's two networks copy a Parzen or nearest-neighbour estimate, and end about level with a
# well-tuned Parzen window. **Can a network do clearly better, with nothing to tune?** It takes two
# steps, and both use parts that the three papers have already given us.

# %% tags=["parameters"]
seed = 0
n_seeds = 4  # small: 1
n_densities = 25  # small: 2
n = 500
n_plane = 1000  # small: 200

# %%
import numpy as np
import pandas as pd
from scipy.stats import gaussian_kde, gmean

from neuraldensity import NeuralDensity
from neuraldensity.companion.claims import Claim, over_seeds
from neuraldensity.companion.lessons.neural_density import figures as draw
from neuraldensity.companion.lessons.neural_density import study
from neuraldensity.companion.lessons.neural_density.explorers import density_explorer
from neuraldensity.companion.style import about, show, source, table
from neuraldensity.distributions import BENCHMARK_DENSITIES, fisher_tippett
from neuraldensity.metrics import ise

# %% [markdown]
# ## Step one: drop the teacher
#
# A network that copies made-up targets inherits their blur. The GBPN of
# [notebook 05](05_gbpn_mixtures.ipynb) needed no targets: it raised the logarithm of its output
# wherever a sample fell. Left at that, the output would rise for ever, as it did in
# [notebook 08](08_hybrid_hmm.ipynb). So we charge for its integral, as in
# [notebook 04](04_soft_constrained_mlp.ipynb), and minimise
#
# $$C = \int \varphi(x)\,dx - \frac{1}{n} \sum_i \ln \varphi(x_i)$$
#
# Suppose that the output $\varphi$ has the integral $I$, and multiply it by $c$. Then $C$ is
# $cI - \ln c$ and a constant, which is least when $cI = 1$. So the best network integrates to
# exactly one, and there is no $\rho$ to choose (Silverman 1982).

# %%
source(study.criterion)

# %% [markdown]
# Here are three networks with an exponential output, trained on 200 points from the three peaks of
# notebook 04. A little weight decay keeps their units smooth.

# %%
truth = fisher_tippett()
x = truth.sample(200, seed)
outputs = {hidden: study.one_network(x, hidden, seed) for hidden in (3, 6, 24)}
show(draw.single_networks(truth, x, outputs), "beyond_one_network", "Single networks, by size")
for hidden, output in outputs.items():
    print(f"{hidden:2} units: integral {study.integral(output):.2f}")

# %% [markdown]
# The integral takes care of itself. The size does not: a small network misses peaks, and a large
# one grows a bump wherever a few points happen to crowd.
#
# ## Step two: do not choose a network
#
# Many networks explain 200 points about equally well. Where they agree is the signal, and where
# they differ is chance. So we average them.
#
# Notebook 04 used Metropolis-Hastings to wander over *points*. Here the same rule wanders over
# *networks*. It proposes to add, remove or move one hidden unit, and accepts according to how well
# the result explains the data, less a price for each unit. Simple networks that fit are visited
# most.
#
# There are two such chains. In one, the units are ramps that bend $\ln \varphi$, which suits edges
# and long tails. In the other they are bells that add up to $\varphi$, which suits separate peaks.
# The kind that better predicts a point left out gets the larger share.

# %%
model = NeuralDensity(random_state=seed).fit(x)
show(draw.ensemble(truth, x, model), "beyond_ensemble", "The sampled networks, and their mean")
print(f"ISE: {about(ise(model, truth))}")
assert ise(model, truth) < 0.15

# %% [markdown]
# The networks' disagreement also says how unsure the estimate is. That is the shaded band, from
# `model.band(x)`.
#
# All this takes about a tenth of a second, because the data is first counted into a few hundred
# cells, and the chains see only the counts. The [manual](../docs/neural-density.md) has the rest.
#
# ## A gallery
#
# Each panel has 2,000 points and the same call, `NeuralDensity().fit(x)`. It is not told where
# the edges are. The dashed curve is SciPy's `gaussian_kde`, also at its defaults.

# %%
names = ["kurtotic", "claw", "smooth comb", "exponential", "uniform", "gamma and logistic"]
show(draw.gallery(names, 2000, seed), "beyond_gallery", "NeuralDensity and SciPy on six densities")

# %% [markdown]
# Try any of the 25 test densities, against a Parzen window with a cross-validated width. Watch the
# claw's five fingers appear as the sample grows.

# %%
density_explorer(seed)

# %% [markdown]
# ## Two variables
#
# Cells do not scale to several variables, so the recipe changes but the idea stays. One kind of
# network gives the density of each variable from those before it, and the other adds up bells.
# Both learn from the likelihood, and held-out rows decide their shares.

# %%
points, fresh = study.crescent(n_plane, seed), study.crescent(5000, seed + 1)
kernel = gaussian_kde(points.T)
densities = {
    "truth": study.crescent_pdf,
    "NeuralDensity": NeuralDensity(random_state=seed).fit(points).pdf,
    "SciPy": lambda at: kernel(at.T),
}
show(draw.plane(densities), "beyond_two_variables", "A crescent and a spot, from one sample")

# %%
scores = pd.Series({name: np.log(pdf(fresh)).mean() for name, pdf in densities.items()})
assert scores["NeuralDensity"] > scores["SciPy"] + 0.2
table(scores.to_frame("mean log-density of new points"))

# %% [markdown]
# ## Against the others
#
# The test densities are Marron and Wand's 15 mixtures of Gaussians and ten others. Every method
# gets the same 500 points and its default settings. We divide each rival's integrated squared
# error (ISE) by ours, and take the geometric mean over the seeds.

# %%
chosen = list(BENCHMARK_DENSITIES)[:n_densities]
runs = pd.DataFrame(
    sum(over_seeds(study.errors, range(seed, seed + n_seeds), n=n, names=chosen), [])
)
covered = runs.set_index(["density", "seed"]).pop("covered")
errors = runs.set_index(["density", "seed"]).drop(columns="covered")
ratios = errors.div(errors.pop("NeuralDensity"), axis=0)
by_density = ratios.groupby("density", sort=False).agg(gmean)
show(draw.ratios(by_density), "beyond_comparison", "Each rival's error as a multiple of ours")

# %%
summary = {
    "its ISE over ours": by_density.agg(gmean),
    "densities on which it wins": (by_density < 1).sum().astype(float),
    "its best ratio": by_density.min(),
}
table(pd.DataFrame(summary), spec=".2g")

# %% [markdown]
# Our own claims get the same test as the papers'.

# %%
by_seed = 1 / ratios.groupby("seed").agg(gmean)
Claim(
    "NeuralDensity is more accurate than both of Trentin's networks and a tuned Parzen window",
    source="this project",
    statistic="its ISE over that of the best of the three, geometric mean over the densities",
    values=by_seed[["soft-constrained MLP", "Parzen neural network", "tuned Parzen"]].max(axis=1),
    at_most=0.8,
)

# %%
Claim(
    "NeuralDensity is the most accurate method on every density",
    source="this project",
    statistic="the best ratio of any rival on any density",
    values=by_density.min().min(),
    at_least=1,
)

# %%
Claim(
    "The 90% band holds the true density about nine times in ten",
    source="this project",
    statistic="share of the mass at which it does, mean over the densities",
    values=covered.groupby("seed").mean().mean(),
    at_least=0.85,
    at_most=0.95,
)

# %% [markdown]
# ## What we found
#
# - Trained on the likelihood, a network needs no targets and no $\rho$. Averaging many networks
#   removes the choice of size, and gives a band.
# - The gain is largest at edges and sharp peaks, where no one window width will do.
# - **It loses** to the Gaussian mixture where the truth is one or two Gaussians, since that rival
#   knows the answer's form. Others win here and there, as SciPy does on the triangle, and a kernel
#   estimate is far quicker.
# - The band is honest on average, but it cannot cover a detail that the sample is too small to
#   show.
#
# The [full comparison](../docs/benchmarks.md) adds stronger peers, more sizes and real data.
#
# ## Things to try
#
# 1. In the explorer, choose the double claw. How many points does it take before the band admits
#    its seven needles?
# 2. Fit an exponential sample with and without `support=(0, None)`, and compare `pdf(0.0)`.
# 3. Round `x` to one decimal, or append the value 1e6, and fit again. Then do the same to SciPy.
#
# Next: [10, your own data](10_your_data.ipynb).
