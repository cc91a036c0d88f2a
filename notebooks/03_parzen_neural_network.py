# %% [markdown]
# # The Parzen neural network
#
# A Parzen window keeps every data point, and its estimate is jagged or blurred according to one
# number. **Can a small network learn the density from the window, and then do better than its
# teacher?** Trentin's 2006 slides say that it can. This notebook redraws slides 12 to 17 and
# measures the conclusions of slide 19.

# %% tags=["parameters"]
seed = 0
n_seeds = 20  # small: 2
updates = 200_000  # small: 20_000

# %%
import numpy as np
import pandas as pd

from neuraldensity import ParzenNeuralNetwork, ParzenWindow
from neuraldensity.companion.claims import Claim, over_seeds
from neuraldensity.companion.lessons.parzen_network import figures as draw
from neuraldensity.companion.lessons.parzen_network import study
from neuraldensity.companion.lessons.parzen_network.explorers import network_explorer
from neuraldensity.companion.style import show, source, table
from neuraldensity.distributions import exponential
from neuraldensity.papers import online

seeds = range(seed, seed + n_seeds)

# %% [markdown]
# ## Make up the labels
#
# Here are 100 draws from $p(x) = e^{-x}$. A network learns from pairs of an input and a target, and
# these data have no targets. So make some: at each point, ask a Parzen window what the density is,
# using all the points *but that one*.

# %%
n, h1 = 100, 0.2
x = exponential().sample(n, seed)
h = h1 / np.sqrt(n)
y = np.exp(ParzenWindow(bandwidth=h).fit(x).leave_one_out())
show(
    draw.targets(x, y),
    "trentin2006_targets",
    "Leave-one-out Parzen targets beside the true density",
)

# %% [markdown]
# The targets are noisy, but they scatter around the truth. In symbols, with a window $\varphi$ of
# width $h = h_1 / \sqrt{n}$ in $d$ dimensions (slide 10):
#
# $$y_i = \frac{1}{n - 1} \sum_{j \ne i} \frac{1}{h^d}\,\varphi\!\left(\frac{x_i - x_j}{h}\right)$$
#
# Leaving the point out matters. Its own window is centred on it, and would add the same bump to
# every target.

# %%
bias = pd.DataFrame(over_seeds(study.target_bias, seeds, n=n, h1=h1))
table(bias.median().rename_axis("own point").to_frame("targets over truth, median"))

# %%
Claim(
    "Leave-one-out targets are unbiased",
    source="Trentin 2006, slide 11",
    statistic="sum of the targets over sum of the true densities",
    values=bias["left out"],
    at_least=0.8,
    at_most=1.2,
)

# %% [markdown]
# ## Fit a network through them
#
# The rest is ordinary regression. This is the whole training loop:

# %%
source(online.backpropagate)

# %% [markdown]
# A density is never negative and has no upper limit, so slide 11 offers two output units: a sigmoid
# $\lambda / (1 + e^{-a})$ whose height $\lambda$ is learnt, or a straight line clipped at zero. The
# slides name no architecture. We chose six logistic hidden units and a step size of 0.05.

# %%
settings = {"bandwidth": h, "support": (0, None), "epochs": updates // n, "random_state": seed}
curves = {
    output: ParzenNeuralNetwork.from_paper(output=output, **settings).fit(x).raw_output(study.GRID)
    for output in ("sigmoid", "clipped")
}
show(draw.targets(x, y, **curves), "trentin2006_slide11", "The two output units of slide 11")

# %% [markdown]
# Twenty weights cannot follow the noise, so the network averages it away. From here on we use the
# sigmoid. Change the window, the sample and the network, and watch it retrain:

# %%
network_explorer(seed, updates)

# %% [markdown]
# ## The slides' six pictures
#
# Slides 12 to 14 vary the width of the window, and slides 15 to 17 the size of the sample. We add a
# rival that the slides lack: a Parzen window with a cross-validated width, reflected at zero.

# %%
fig = draw.slides([14, 12, 13], seed, updates)
show(fig, "trentin2006_slides12-14", "The PNN and its Parzen teacher at three window widths")

# %%
fig = draw.slides([15, 16, 17], seed, updates)
show(fig, "trentin2006_slides15-17", "The PNN and its Parzen teacher at three sample sizes")

# %% [markdown]
# One sample proves little. Here is the median integrated squared error (ISE) over all the seeds. As
# on the slides, the network's output is taken as it is, with no rescaling.

# %%
runs = pd.DataFrame(sum(over_seeds(study.slide_errors, seeds, updates=updates), []))
medians = runs.groupby(["slide", "n", "h1"])[["Parzen", "PNN", "tuned Parzen"]].median()
table(medians, exact=["h1", "Parzen"], spec=".2g")

# %%
by_slide = runs.pivot(index="seed", columns="slide")
Claim(
    "The PNN is closer to the truth than the Parzen window that taught it",
    source="Trentin 2006, slides 12-17",
    statistic="ISE of the PNN over that of Parzen, on the worst of the six slides",
    values=(by_slide["PNN"] / by_slide["Parzen"]).max(axis=1),
    at_most=1,
)

# %%
Claim(
    "The PNN improves as the sample grows",
    source="Trentin 2006, slides 15-17",
    statistic="the larger of the two ratios of ISE, from n = 10 to 100 and from 100 to 1,000",
    values=(by_slide["PNN"][[16, 17]] / by_slide["PNN"][[15, 16]].to_numpy()).max(axis=1),
    at_most=1,
)

# %% [markdown]
# The slides' windows are far too narrow, so they are easy to beat. The tuned window is the harder
# test, and the table shows that it is somewhat better than the network on every slide.
#
# Nothing in the training asks the output to integrate to one, and the slides say so.

# %%
Claim(
    "The PNN is not necessarily a density",
    source="Trentin 2006, slide 11",
    statistic="largest distance of the integral from one, over the six slides",
    values=(by_slide["integral"] - 1).abs().max(axis=1),
    at_least=0.05,
)

# %% [markdown]
# ## Slide 19's conclusions
#
# **It is compact.** After training, the sample can be thrown away. With 1,000 points, Parzen stores
# 1,000 numbers.

# %%
print(f"The PNN stores {by_slide['weights'][17].max()} weights.")
Claim(
    "The PNN is compact: it keeps no sample, and loses no accuracy by that",
    source="Trentin 2006, slide 19 (i-iii)",
    statistic="ISE of 20 weights over that of the 1,000 windows that taught them",
    values=by_slide["PNN"][17] / by_slide["Parzen"][17],
    at_most=1,
)

# %% [markdown]
# **It depends less on the width.** We widen the slides' range of $h_1$ until the window is too
# broad as well as too narrow.

# %%
errors = np.array(over_seeds(study.width_errors, seeds, n=n, updates=updates))
show(draw.widths(errors), "trentin2006_slide19_width", "Error against the window's width")

# %%
parzen_swing, _, network_swing = np.ptp(errors, axis=2).T
Claim(
    "The PNN is less sensitive than Parzen to the width of the window",
    source="Trentin 2006, slide 19 (v)",
    statistic="range of the PNN's ISE over range of Parzen's, for h1 from 0.1 to 3.2",
    values=network_swing / parzen_swing,
    at_most=0.5,
)

# %% [markdown]
# The protection is one-sided. The network averages away the noise of a narrow window, but it cannot
# restore what a broad one has blurred.
#
# **It hardly depends on the window's form.** These three windows have the same variance, so the
# form is all that differs.

# %%
forms = {"n": n, "h1": h1, "updates": updates}
fig = draw.windows(study.window_curves(seed, **forms))
show(fig, "trentin2006_slide19_window", "Parzen and the PNN with three forms of window")

# %%
parzen_gap, network_gap = np.transpose(over_seeds(study.window_gaps, seeds, **forms))
Claim(
    "The PNN hardly depends on the form of the window",
    source="Trentin 2006, slide 19 (iv)",
    statistic="L1 distance between the Gaussian and box results, PNN over Parzen",
    values=network_gap / parzen_gap,
    at_most=0.5,
)

# %% [markdown]
# ## A harder density, and the defaults
#
# The exponential is kind to this network, because the tail of one sigmoid is already an
# exponential. Three peaks need a larger and sharper network: we borrow the 12 steep units of the
# next notebook, with a smaller step. Even so, backpropagation from a random start tends to stall
# before it has found every peak. And the network sees targets only where there are data, so little
# holds it down between or beyond them.
#
# `ParzenNeuralNetwork()` with no arguments is meant for such data. It rescales the input, adds
# targets in the gaps, weighs relative errors, and trains in batch from several starts.

# %%
fig = draw.mixture(study.mixture_models(seed, n=200, updates=updates))
show(fig, "trentin2006_mixture", "The slides' PNN and the default one on three peaks")

# %%
mixture = pd.DataFrame(over_seeds(study.mixture_errors, seeds, n=200, updates=updates))
assert mixture["default PNN"].median() < 0.15
table(mixture.agg(["median", "max"]).rename_axis("ISE"))

# %% [markdown]
# ## What we found
#
# On the slides' own example the network does beat its teacher, and depends less on the window's
# width. It depends less on the form too, but not always by half. Its advantage is over an untuned
# window: a tuned one is a little more accurate, though it needs all its data. On three peaks the
# plain network fails, and the default one is level with the tuned window.
#
# Its output is still not a density until it is divided by its integral. The
# [next notebook](04_soft_constrained_mlp.ipynb) makes the integral part of the training.
#
# ## Things to try
#
# 1. Set the explorer to 10 points and the narrowest window. Most targets are zero: what becomes of
#    the integral?
# 2. Raise `updates` to 5,000,000. Does the network begin to learn the noise?
# 3. Fit the three peaks with `ParzenNeuralNetwork(anchors=False)`, and look at the tails.
