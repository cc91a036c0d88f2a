# %% [markdown]
# # Learning probabilities from a stream: the GBPN
#
# A patient has a temperature of 38.2. Some such patients have the disease and some do not, so the
# useful answer is a probability. But nobody ever shows us a probability: each patient arrives with
# a plain yes or no. **Can a network learn the probability from those answers, one at a time,
# without keeping any?**
#
# Thathachar and Arvind say it can (*Global Boltzmann Perceptron Network for On-Line Learning of
# Conditional Distributions*, IEEE Transactions on Neural Networks, 1999). We run their four
# examples, and then watch their two theorems happen.
#
# The copy of the paper that we worked from has lost its equations, constants and pictures. So:
#
# - **From the text:** the method in words, the theorems, the networks, the sources of Examples 1
#   and 2, and the families of Examples 3 and 4.
# - **Derived** from its prose: every equation below, and the minus signs of two means. The form of
#   Eq. 11 is unverified.
# - **Chosen** by us: b = 0.01, σ = 0.01, L = 10, K = 1, J = 2, starting weights within ±1, the
#   numbers of Examples 3 and 4, every threshold, and the experiments on the theory.

# %% tags=["parameters"]
seed = 0
n_seeds = 10  # small: 2
n_samples = 1_000_000  # small: 20000

# %%
import numpy as np
import pandas as pd
from IPython.display import display

from neuraldensity.companion.claims import Claim, over_seeds
from neuraldensity.companion.lessons.gbpn import examples as mixtures
from neuraldensity.companion.lessons.gbpn import figures as draw
from neuraldensity.companion.lessons.gbpn import study
from neuraldensity.companion.lessons.gbpn.examples import EXAMPLES
from neuraldensity.companion.lessons.gbpn.explorers import rules_explorer
from neuraldensity.companion.style import show, source, table
from neuraldensity.papers import boltzmann

PAPER = "Thathachar and Arvind 1999"
seeds = range(seed, seed + n_seeds)

# %% [markdown]
# ## The idea
#
# The network sees the input $x$ and says "70% yes". The true answer $y$ arrives. If it is yes, the
# weights move a little towards more than 70%, by an amount proportional to the missing 30%. If it
# is no, they move the other way in proportion to 70%. The pushes cancel only when seven in ten such
# cases really are yes.

# %%
show(draw.diagram(), "gbpn1999_fig1", "Fig. 1: the environment, the network and its update")

# %% [markdown]
# Write $Q$ for the true probability and $P$ for the network's. The Kullback-Leibler measure
#
# $$G(w) = \mathrm{E}_x \sum_y Q(y|x) \ln \frac{Q(y|x)}{P(y|x,w)}$$
#
# is zero only when they agree. The learner cannot compute it, since it does not know $Q$, but on
# average the step below goes down its slope. This is the **local rule** (Eqs. 4 and 9), with a
# step size $b$:
#
# $$w \leftarrow w + b\, \nabla_w \ln P(y|x,w)$$
#
# The **global rule** (Eq. 10) adds two terms. One pulls back any weight that strays beyond $\pm L$.
# The other is a random kick $\xi$ of variance $\sigma^2$, to shake the weights out of local minima:
#
# $$w \leftarrow w + b\, \nabla_w \ln P + b\, h'(w) + \sqrt{b}\, \xi, \qquad
# h(w) = -K \max(|w| - L, 0)^{2J}$$

# %%
source(boltzmann.bits_error, boltzmann.local_step, boltzmann.bounding_step)

# %% [markdown]
# The `min` in the last line is ours. Without it, a weight far outside the bound is thrown further
# out on the other side, and soon overflows.
#
# ## Four examples
#
# Each sample comes from one of a few known sources, and carries that source's class. So we know $Q$
# and can compute $G$, while the learner sees only samples. Example 1 needs a single node, and the
# others get four hidden units. Both rules see the same samples from the same start.

# %%
stops = study.checkpoints(n_samples)


def both_rules(mixture, **network):
    return {
        rule: over_seeds(study.run, seeds, source=mixture, stops=stops, **network, **terms)
        for rule, terms in study.RULES.items()
    }


runs = {k: both_rules(EXAMPLES[k], **study.paper_network(k)) for k in EXAMPLES}
first = {k: runs[k]["global"][0].model for k in EXAMPLES}
narrow = study.run(seed, mixtures.NARROW_EXAMPLE_2, stops).model

# %%
cases = {
    "Example 1": (EXAMPLES[1], first[1]),
    "Example 2, spreads as variances": (EXAMPLES[2], first[2]),
    "Example 2, as standard deviations": (mixtures.NARROW_EXAMPLE_2, narrow),
}
show(draw.line_examples(cases), "gbpn1999_fig2", "Fig. 2: sources and class probabilities")

# %% [markdown]
# The text calls Example 2's spreads variances, and we follow it. It also calls the curve
# multimodal, which fits better if they are standard deviations, so the third column shows that
# reading. Both are learned well.

# %%
panels = {f"Example {k}": runs[k] for k in EXAMPLES}
caption = "Fig. 3: G averaged over the runs. The band spans the global rule's runs"
show(draw.learning_curves(stops, panels), "gbpn1999_fig3", caption)

# %%
final = {
    rule: np.array([[run.measure[-1] for run in runs[k][rule]] for k in EXAMPLES])
    for rule in study.RULES
}
means = {f"final G, {rule} rule": values.mean(axis=1) for rule, values in final.items()}
means["global, averaged weights"] = [
    np.mean([study.averaged_measure(run.model, EXAMPLES[k]) for run in runs[k]["global"]])
    for k in EXAMPLES
]
blind = {
    "G of always saying 50%": [each.kullback_leibler(np.log(0.5)) for each in EXAMPLES.values()]
}
table(pd.DataFrame(blind | means, index=list(panels)), exact=blind, spec=".4f")

# %%
Claim(
    "The GBPN learns the class probabilities of all four mixtures",
    source=f"{PAPER}, Figs. 3-7",
    statistic="the largest final G among the four examples",
    values=final["global"].max(axis=0),
    at_most=0.01,
)

# %% [markdown]
# $G$ levels off above zero, because a constant step never stops jostling the weights. The last
# column is our addition: predicting with a running average of the weights removes most of that.
# What remains in Example 3 comes from runs that fence the bump with three units and waste the
# fourth.
#
# The paper reports that in Example 1, $G$ falls nearly to zero and then slowly rises. A single run
# does wander like that, so we look for a trend. Its constants may have differed from ours.

# %%
dense = np.geomspace(3000, n_samples, 300).astype(int)
again = over_seeds(study.run, seeds, source=EXAMPLES[1], stops=dense, **study.ONE_NODE)
Claim(
    "In Example 1, G rises again after its first fall",
    source=f"{PAPER}, Fig. 3",
    statistic="mean G over the later half of 300 checkpoints, over that of the earlier half",
    values=[run.measure[150:].mean() / run.measure[:150].mean() for run in again],
    at_least=1.5,
)

# %% [markdown]
# ### Two inputs
#
# In Example 3, class 1 is a Gaussian bump on a uniform background of class 0. In Example 4 it is an
# exponential that hugs one corner. To decide, only the line where the probability is one half
# matters.

# %%
caption = "Figs. 4 and 5: the true and the learned surface of Example 3"
show(draw.surfaces(EXAMPLES[3], first[3]), "gbpn1999_fig4_5", caption)
show(draw.contours(EXAMPLES[3], first[3]), "gbpn1999_fig6", "Fig. 6: Example 3's boundary")
show(draw.contours(EXAMPLES[4], first[4]), "gbpn1999_fig7", "Fig. 7: Example 4's boundary")

# %%
excess = [[EXAMPLES[k].excess_error(run.model) for run in runs[k]["global"]] for k in (3, 4)]
Claim(
    "The learned boundaries match the true ones closely enough to cost few errors",
    source=f"{PAPER}, Figs. 6 and 7",
    statistic="error rate above that of Bayes' rule, in the worse of Examples 3 and 4",
    values=np.max(excess, axis=0),
    at_most=0.01,
)

# %%
Claim(
    "Example 3's surface is matched worst where the true probability is low",
    source=f"{PAPER}, Fig. 5",
    statistic="mean gap between the surfaces where Q is under 0.1, over the mean gap elsewhere",
    values=[study.low_region_error(run.model, EXAMPLES[3]) for run in runs[3]["global"]],
    at_least=1,
)

# %% [markdown]
# With our constants the larger gaps are on the slopes of the bump, where four units cannot make a
# round hill. The low ground is flat, and easy to match.
#
# ## Theorem 1: small steps follow a smooth path
#
# Each step is random, but many small ones average out. Measure time as $t = b \times$ samples. As
# $b$ shrinks, the weights should follow the differential equation $dw/dt = -\nabla G$ (Eq. 6).
# Example 1's node has only a slope and a bias, so we can draw its path.

# %%
start, times = [-2.0, 2.0], np.linspace(0.2, 40, 200)
ode = study.ode_path(start, times)
local = {"source": EXAMPLES[1], "initial_weights": start, **study.LOCAL}
paths = {
    b: over_seeds(
        study.node_path, seeds, stops=np.rint(times / b).astype(int), step_size=b, **local
    )
    for b in (0.1, 0.01, 0.001)
}
fig = draw.paths_beside_ode(ode, {b: each[0] for b, each in paths.items()})
show(fig, "gbpn1999_theorem1", "Theorem 1: the weights follow the differential equation")

# %%
gaps = {b: np.linalg.norm(each - ode, axis=2).max(axis=1) for b, each in paths.items()}
Claim(
    "The local rule follows its differential equation more closely as the step shrinks",
    source=f"{PAPER}, Theorem 1",
    statistic="largest distance from the equation's path at b = 0.001, over that at b = 0.1",
    values=gaps[0.001] / gaps[0.1],
    at_most=0.25,
)

# %% [markdown]
# ## Remark 2: why the weights need a bound
#
# If the classes never overlap, the true probabilities are 0 and 1. A logistic node reaches those
# only with an infinite slope, so the local rule keeps pushing for ever. Here the bound is $L = 5$.

# %%
separable = {"source": mixtures.SEPARABLE, "stops": stops}
slopes = {
    rule: np.array(over_seeds(study.node_path, seeds, **separable, **terms))[..., 0]
    for rule, terms in {"global": {"bound": 5}, "local": study.LOCAL}.items()
}
fig = draw.rule_curves(stops, slopes, xscale="log", ylabel="slope of the node")
show(fig, "gbpn1999_remark2", "Remark 2: on separable classes only the global rule stops growing")

# %%
growth = Claim(
    "The local rule's weights keep growing when the classes are separable",
    source=f"{PAPER}, Remark 2",
    statistic="growth of the slope over the last tenfold of samples",
    values=slopes["local"][:, -1] - slopes["local"][:, stops <= n_samples / 10][:, -1],
    at_least=1,
)
bounded = Claim(
    "The global rule keeps the weights near their bound",
    source=f"{PAPER}, Eq. 11",
    statistic="largest slope seen, with L = 5",
    values=slopes["global"].max(axis=1),
    at_most=5.5,
)
display(growth, bounded)

# %% [markdown]
# ## Theorem 2: where the weights spend their time
#
# With the kicks, the weights never come to rest. For small $b$ they move like a particle in a warm
# liquid, by the Langevin equation $dw = \nabla H\,dt + \sigma\,dB$ with $H = -G + \sum_i h(w_i)$
# (Eq. 12). In the long run they visit each place with a density proportional to
# $\exp(2H/\sigma^2)$, which is highest at the *global* minimum of $G$. That is the paper's main
# point.


# %%
def visited(b, noise):
    snapshots = np.linspace(0, 2 * n_samples, 2001).astype(int)[100:]
    settings = {"step_size": b, "noise": noise, "initial_weights": [1.0, 0.0]}
    paths = over_seeds(study.node_path, seeds, source=EXAMPLES[1], stops=snapshots, **settings)
    return np.array(paths)[..., 0], *study.invariant_slope_density(noise)


visits = {"b = 0.004, σ = 0.2": visited(0.004, 0.2), "b = 0.01, σ = 0.01": visited(0.01, 0.01)}
fig = draw.slopes_beside_density({k: (v.ravel(), *rest) for k, (v, *rest) in visits.items()})
show(fig, "gbpn1999_theorem2", "Theorem 2: the slopes visited, beside the predicted density")

# %%
each_run, *predicted = visits["b = 0.004, σ = 0.2"]
Claim(
    "For a small step, the weights follow the Langevin equation's invariant density",
    source=f"{PAPER}, Theorem 2",
    statistic="Kolmogorov-Smirnov distance of the slope, at b = 0.004 and σ = 0.2",
    values=[study.distance_from_density(slope, *predicted) for slope in each_run],
    at_most=0.1,
)

# %% [markdown]
# The right panel shows the small print. The samples themselves are noisy, and add a variance of
# about $b/5$ to $\sigma^2$. The theorem needs that to be negligible. With the constants of our four
# examples it is twenty times $\sigma^2$, so there the kicks do almost nothing.
#
# ## Leaving a local minimum
#
# Put class 1 between two humps of class 0. One hidden unit can fence off only one hump, and the
# left one is larger. We start it on the wrong side, on purpose, with b = 0.05. The paper allows σ
# to be constant, or to start high and fall, and we try both.

# %%
even = np.linspace(0, n_samples, 51).astype(int)[1:]
trap = {"source": mixtures.TRAP, "stops": even, "hidden_layer_sizes": (1,), "step_size": 0.05}
wrong_side = [9.06, -9.96, -3.13, -0.22]
settings = {
    "local rule": study.LOCAL,
    "global, σ = 0.01": {},
    "global, σ from 0.3 to 0.01": {"initial_noise": 0.3, "cooling_steps": int(0.9 * n_samples)},
}
trapped = {
    name: over_seeds(study.run, seeds, initial_weights=wrong_side, **trap, **terms)
    for name, terms in settings.items()
}
show(draw.escapes(mixtures.TRAP, even, trapped), "gbpn1999_escape", "Escape from a local minimum")

# %%
ends = {name: np.array([run.measure[-1] for run in group]) for name, group in trapped.items()}
for noise, name in (
    ("falling", "global, σ from 0.3 to 0.01"),
    ("small constant", "global, σ = 0.01"),
):
    claim = Claim(
        f"With a {noise} σ, the global rule leaves a local minimum for the global one",
        source=f"{PAPER}, Section III",
        statistic="final G, where the local minimum has 0.186 and the global one 0.104",
        values=ends[name],
        at_most=0.145,
    )
    display(claim)

# %% [markdown]
# A small constant σ would escape in the end, as the theorem promises, but the wait grows
# exponentially as σ shrinks. And the trap is contrived. From random starts, the local rule seldom
# falls into it:

# %%
free = over_seeds(study.run, seeds, **trap, **study.LOCAL)
ends["local rule, random start"] = np.array([run.measure[-1] for run in free])
shares = {name: np.mean(values <= 0.145) for name, values in ends.items()}
table(pd.DataFrame({"share of runs that end in the global minimum": shares}))

# %% [markdown]
# ## Following a change
#
# The step and the kicks never die away, so the learner can adapt. Here Example 2's classes
# suddenly change places.

# %%
half = even // 2
swap = {
    rule: np.array(over_seeds(study.after_a_swap, seeds, source=EXAMPLES[2], stops=half, **terms))
    for rule, terms in study.RULES.items()
}
fig = draw.rule_curves(np.append(half, half[-1] + half), swap, yscale="log", ylabel=draw.MEASURE)
show(fig, "gbpn1999_tracking", "G when the classes change places half way")

# %%
Claim(
    "The global rule adapts to an environment that changes",
    source=f"{PAPER}, Section III",
    statistic="mean G over the last tenth of the run, over that just before the change",
    values=swap["global"][:, -10:].mean(axis=1) / swap["global"][:, 40:50].mean(axis=1),
    at_most=2,
)

# %% [markdown]
# Every run recovers most of what it lost, but several stall above their old level, so the verdict
# is open. The local rule does the same: the credit belongs to the constant step.
#
# ## Explore
#
# Both rules retrain as you move the step, the noise or the bound. Press play to watch them learn.

# %%
rules_explorer(seed)

# %% [markdown]
# ## What we found
#
# - Yes-or-no answers are enough: the network learns all four examples, and both theorems can be
#   seen at work.
# - The bound stops the weights growing, and a large, falling σ frees a trapped network.
# - On the paper's own examples, and after a change, the two global terms gain nothing over the
#   local rule. They are insurance.
# - Two side remarks, on a late rise of $G$ and on where the surface fits worst, did not show with
#   our constants.
#
# Things to try:
#
# 1. In the explorer, lower the bound to 2. Why does Example 1 not suffer as the others do?
# 2. Raise the step size. Learning starts sooner: what happens to the level where $G$ settles?
# 3. Give the trap two hidden units and a random start. Is there still a trap?
#
# Next: [06, the GBPN on real flowers](06_gbpn_iris.ipynb).
