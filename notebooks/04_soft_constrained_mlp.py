# %% [markdown]
# # The soft-constrained MLP
#
# The Parzen neural network's output need not integrate to one. **Can a penalty on the integral make
# a network learn a true density?** Trentin's 2016 paper says that it can, and that the result is
# much better than the classical estimates. We run the algorithm as printed, find where it goes
# wrong, and repair it.

# %% tags=["parameters"]
seed = 0
n_seeds = 20  # small: 2
n_few_seeds = 5  # small: 1
n = 200  # small: 100
n_large = 1000  # small: 200
epochs = 60_000  # small: 300

# %%
import numpy as np
import pandas as pd
from IPython.display import display

from neuraldensity import KNNDensity, sampling
from neuraldensity.companion.claims import Claim, over_seeds
from neuraldensity.companion.lessons.soft_constrained import explorers as explore
from neuraldensity.companion.lessons.soft_constrained import figures as draw
from neuraldensity.companion.lessons.soft_constrained import study
from neuraldensity.companion.style import about, figure, show, source, table
from neuraldensity.papers import online

seeds, few_seeds = range(seed, seed + n_seeds), range(seed, seed + n_few_seeds)

# %% [markdown]
# ## Two demands on one network
#
# The data are 200 draws from the three peaks of [the first notebook](01_data.ipynb), inside the
# interval $S = (-0.5, 0.7)$. Again we make up a target for each point. This time, grow an interval
# around the point until it holds $k_n = 28$ others, and divide their share of the data by its
# length.

# %%
x = study.draw(n, seed)
y = np.exp(KNNDensity(k=2).fit(x).leave_one_out())
show(draw.targets(x, y), "trentin2016_targets", "Nearest-neighbour targets beside the true density")

# %% [markdown]
# The network's output $\varphi$ has to meet two demands. Divided by its integral $I$ over $S$, it
# should be near the target $y_i$. And $I$ should be near one. Eq. 1 adds the two, with a weight
# $\rho$:
#
# $$C = \frac12\left(y_i - \frac{\varphi(x_i)}{I}\right)^2 + \frac{\rho}{2}\,(1 - I)^2$$
#
# Doubling $\varphi$ leaves the first term as it was, so $\rho$ alone sets the network's height.
# After each point, every weight takes a small step downhill:

# %%
source(online.criterion, online.descent)

# %% [markdown]
# ## An integral from random points
#
# Each step needs $I$. The paper estimates it once an epoch, from $m = 200$ random points. At first
# they are uniform. Later they come from the network itself, so that they fall where its mass is:
#
# $$I \approx \frac{V(S)}{m} \sum_{\ell} \varphi(\dot x_\ell), \qquad
# \dot x_\ell \sim p_u = \alpha(t)\,u + (1 - \alpha(t))\,\varphi / I \qquad \text{(Eqs. 4 and 5)}$$
#
# Here $V(S)$ is the length of $S$, $u$ is the uniform density, and the share $\alpha$ falls as
# training goes on (Eq. 6).

# %%
fig, ax = figure()
draw.schedule(ax, theta=0.07)
show(fig, "trentin2016_fig1", "Fig. 1: the share of uniform integration points during training")

# %% [markdown]
# Points come from the network by Metropolis-Hastings: propose a jump of scale $\sigma$ (Eq. 7),
# take it if the output is higher there, and otherwise take it with the ratio of the two outputs as
# its probability.

# %%
source(sampling.metropolis_hastings)

# %% [markdown]
# ## The paper's run, as printed and repaired
#
# `SoftConstrainedMLP.from_paper()` has the published settings: 12 hidden units, 60,000 epochs,
# $\rho = 0.01$ and $\sigma = 9$. Beside it we run a version with four changes, which the next
# section explains.

# %%
repairs = {"integration": "quadrature", "rho": 0.1, "amplitude": 4.0, "learning_rate": 5e-4}
change = "quadrature for Eq. 4, rho = 0.1 for 0.01, a first amplitude of 4, and a step of 0.1 / n"
printed = over_seeds(study.paper_run, seeds, n=n, epochs=epochs)
repaired = over_seeds(study.paper_run, seeds, n=n, epochs=epochs, **repairs)
print(f"Runs that diverged: {about(printed.count(None), 'd')} as printed,", end=" ")
print(f"{about(repaired.count(None), 'd')} repaired.")

# %%
fig = draw.estimates(
    {"As printed": study.first(printed), "Repaired": study.first(repaired)},
    study.baselines(seed, n),
)
show(fig, "trentin2016_fig4", "Fig. 4: the estimate from 200 points, as printed and repaired")

# %% [markdown]
# The paper's Fig. 4 shows a smooth curve that follows all three peaks, with an integral of 1.07. We
# measure the integrated squared error (ISE) after dividing by the exact integral, which can only
# help the network. A run that diverged counts as an infinite error.

# %%
errors = pd.DataFrame(over_seeds(study.baseline_errors, seeds, n=n))
errors["as printed"], errors["repaired"] = study.errors(printed), study.errors(repaired)
table(errors.agg(["median", "max"]).rename_axis("ISE"), exact=["kn-NN", "Parzen"], spec=".2g")

# %%
best_baseline = errors[["kn-NN", "Parzen"]].min(axis=1)
better = {
    "statement": "The MLP is much more accurate than Parzen and kn-NN",
    "source": "Trentin 2016, Fig. 4",
    "statistic": "its ISE over that of the better of the paper's two baselines",
    "at_most": 0.8,
}
display(Claim(**better, values=errors["as printed"] / best_baseline))
Claim(**better, values=errors["repaired"] / best_baseline, change=change)

# %%
unit_mass = {
    "statement": "The network's integral ends close to one",
    "source": "Trentin 2016, Section 3",
    "statistic": "the exact integral",
    "at_least": 0.9,
    "at_most": 1.1,
}
display(Claim(**unit_mass, values=study.integrals(printed)))
Claim(**unit_mass, values=study.integrals(repaired), change=change)

# %% [markdown]
# ## What goes wrong
#
# **Eq. 4 has no importance weights.** An average of $\varphi$ gives its integral only if the points
# are uniform. Points drawn from the network crowd where it is high, and the average comes out too
# large. Each point should count $1 / p_u$, not $V(S)$. Here are both rules on one trained network,
# with the range of the middle 80% of the draws.

# %%
shares, network = np.linspace(1, 0, 11), study.first(repaired).network_
ratios = np.array([[study.integral_estimates(s, network, a) for s in seeds] for a in shares])
show(draw.integral_bias(shares, ratios), "trentin2016_eq4", "Eq. 4 with and without weights")

# %%
Claim(
    "The integral's error vanishes as the points come to follow the network",
    source="Trentin 2016, Eqs. 4-6",
    statistic="relative error of Eq. 4 when alpha is zero",
    values=np.abs(ratios[-1, :, 0] - 1),
    at_most=0.1,
)

# %% [markdown]
# The weighted rule looks perfect at $\alpha = 0$, but it is circular there: $p_u$ contains $I$, the
# very number that is wanted. This picture supplies the exact value. Training has only its own last
# estimate, and gets that back.
#
# **The jumps are far too long.** With $\sigma = 9$ on an interval of length 1.2, nearly every
# proposal lands outside it, and the chain stands still. Shorten them until it moves.

# %%
explore.chain_explorer(study.first(repaired), seed)

# %% [markdown]
# **The constraint is weak, and the output starts low.** At $\rho = 0.01$ the integral drifts almost
# freely. The paper does not state the output sigmoid's first amplitude. We read it as 1, which fits
# the paper's first integral of 0.53. But then the output can press against that ceiling, where the
# sigmoid is flat and learning stalls.
#
# **The steps are short.** After 60,000 epochs many runs are still on a plateau, with a peak
# missing. Four times the step gets them past it.
#
# Each row below changes the repaired run. The last four put the paper's chain back in place of
# quadrature.

# %%
runs = {"as printed": printed[:n_few_seeds], "repaired": repaired[:n_few_seeds]}
runs |= study.paper_runs(study.ABLATIONS, few_seeds, n=n, epochs=epochs)
fig = draw.ablations(runs, errors["Parzen"].median(), errors["tuned Parzen"].median())
show(fig, "trentin2016_ablations", "What rho, the amplitude, sigma and the weights each do")

# %% [markdown]
# Of the four repairs, quadrature matters most. The long jumps make some runs collapse to a flat
# line, and the missing weights halve the integral. With short jumps and weights, the paper's own
# sampler learns the shape, and its integral ends about a tenth too high.
#
# ## The course of training
#
# The paper's Fig. 5 shows an integral that wanders within $1 \pm 0.25$ for half the run and then
# settles near one. It plots the integral as training estimates it. We add the exact one.

# %%
chains = {
    "As printed": study.first(printed),
    "Weighted chain": study.first(runs["chain, weights, sigma = 0.15"]),
}
fig = draw.learning_curves(chains | {"Repaired": study.first(repaired)})
show(fig, "trentin2016_fig5", "Fig. 5: the criterion and the integral during training")

# %%
course = {
    "statement": "The estimated integral stays mostly within 1 ± 0.25",
    "source": "Trentin 2016, Fig. 5",
    "statistic": "share of the first half of the epochs in that band",
    "at_least": 0.5,
}
display(Claim(**course, values=study.shares_in_band(printed)))
Claim(**course, values=study.shares_in_band(repaired), change=change)

# %% [markdown]
# Press play to watch a run. The ticks are that epoch's integration points, drawn again by the same
# rule: they start even, and then gather under the peaks.

# %%
explore.epoch_explorer(chains)

# %% [markdown]
# Now retrain a short run of the repaired algorithm yourself. With $\rho = 0$ the shape survives,
# but the height is arbitrary.

# %%
explore.refit_explorer(seed, n, min(epochs, 3000))

# %% [markdown]
# ## A larger sample
#
# The paper's Fig. 6 repeats the run on 1,000 points, with nothing else changed. An epoch now has
# five times the patterns, so the repaired run takes a fifth of its step, which is about the
# paper's.

# %%
variants = {"as printed": {}, "repaired": repairs | {"learning_rate": 0.1 / n_large}}
large = study.paper_runs(variants, few_seeds, n=n_large, epochs=epochs)
firsts = {name.capitalize(): study.first(models) for name, models in large.items()}
fig = draw.estimates(firsts, study.baselines(seed, n_large))
show(fig, "trentin2016_fig6", "Fig. 6: the estimate from 1,000 points, as printed and repaired")

# %%
large_errors = pd.DataFrame(over_seeds(study.baseline_errors, seeds, n=n_large))
parzen = large_errors["Parzen"][:n_few_seeds]
accurate = {
    "statement": "With 1,000 points the estimate is accurate",
    "source": "Trentin 2016, Fig. 6",
    "statistic": "its ISE over that of the paper's Parzen window on the same points",
    "at_most": 1,
}
display(Claim(**accurate, values=study.errors(large["as printed"]) / parzen))
Claim(**accurate, values=study.errors(large["repaired"]) / parzen, change=change)

# %% [markdown]
# ## The same criterion, solved in batch
#
# `SoftConstrainedMLP()` with no arguments keeps Eq. 1 and drops the slow walk. It integrates by
# quadrature, takes Levenberg-Marquardt steps from several starts, and weighs relative errors so
# that the peaks' noise does not rule. It needs no $S$, and works in any units.

# %%
default = over_seeds(study.default_run, seeds, n=n)
fig = draw.estimates({"Default": default[0]}, study.baselines(seed, n))
show(fig, "trentin2016_default", "The default soft-constrained MLP on 200 points")

# %%
errors["default"] = study.errors(default)
large_errors["default"] = study.errors(over_seeds(study.default_run, seeds, n=n_large))
assert errors["default"].median() < 0.2
both = pd.DataFrame({f"n = {n}": errors.median(), f"n = {n_large}": large_errors.median()})
table(both.loc[["kn-NN", "Parzen", "tuned Parzen", "default"]].rename_axis("median ISE"))

# %% [markdown]
# ## Two variables
#
# The paper leaves this case open. We keep the three peaks in $x$, and let $y$ follow a wave. The
# on-line run has the repaired settings, with half their step and a third of the epochs.

# %%
planes = over_seeds(study.plane_run, few_seeds, n=n_large // 2, epochs=epochs // 3)
show(draw.plane(planes[0]), "trentin2016_two_variables", "Four estimates of a two-variable density")

# %%
plane_errors = pd.DataFrame(map(study.plane_errors, planes))
table(plane_errors.agg(["median", "max"]).rename_axis("ISE"))

# %% [markdown]
# The method carries over. The on-line run is about level with the Parzen windows, and the batch
# default is rougher than any of them.
#
# ## What we found
#
# As printed, the algorithm does not give the paper's result: Eq. 4 overestimates the integral, the
# chain hardly moves, and the constraint and the steps are too weak. The idea itself is sound. With
# an honest integral and a firmer constraint, the network beats the paper's baselines and integrates
# to one. A Parzen window with a tuned width is a much closer rival than the paper's.
#
# Both of Trentin's networks imitate another estimator, and inherit its faults. The
# [next notebook](05_gbpn_mixtures.ipynb) turns to a network that learns probabilities directly.
#
# ## Things to try
#
# 1. In the chain explorer, find the $\sigma$ with the most distinct points. Does that chain visit
#    all three peaks?
# 2. Run `study.paper_run(seed, n, **repairs, k=1)`. Smaller neighbourhoods give sharper targets: is
#    the estimate better?
# 3. Fit `SoftConstrainedMLP(balance=False)` to `x`. What becomes of the peaks and the tails?
