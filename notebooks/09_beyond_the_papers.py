# %% [markdown]
# # Beyond the papers: NeuralDensity
#
# Trentin's two networks copy a Parzen or nearest-neighbour estimate, and gain little or nothing on
# a well-tuned Parzen window. **Can we do clearly better, with nothing to tune?** It takes two
# steps, and both use parts that the papers have already given us: train on the likelihood itself,
# and average over many networks instead of choosing one.
#
# You will build a small version in NumPy, see what the package's `NeuralDensity` adds to it, and
# then ask a fitted density questions about real data. The symbols are those of the
# [notation page](../docs/notation.md).

# %% tags=["parameters"]
seed = 0
n_seeds = 6  # small: 1
n_densities = 25  # small: 2
n_audit = 500  # small: 100

# %%
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.stats import gmean
from sklearn.datasets import load_diabetes, load_iris

from neuraldensity import NeuralDensity
from neuraldensity.companion.claims import OURS, Claim, audit_seeds, over_seeds
from neuraldensity.companion.lessons.neural_density import explorers, study
from neuraldensity.companion.lessons.neural_density import figures as draw
from neuraldensity.companion.style import about, figure, show, table
from neuraldensity.companion.verdicts import closing_table
from neuraldensity.distributions import BENCHMARK_DENSITIES, fisher_tippett

# %% [markdown]
# ## Step one: drop the teacher
#
# Our case is the three skewed peaks of [notebook 04](04_soft_constrained_mlp.ipynb), and a sample
# of $n = 200$ points $x_i$. We know the true density $p$, so we can score any estimate $\hat p$ by
# its integrated squared error, or ISE, $\int (\hat p - p)^2 \, dx$.

# %%
truth = fisher_tippett()
x = truth.sample(200, seed)
grid = np.linspace(-1, 1.2, 1101)


def ise(curve):
    """The error of a curve that is given on the grid, or of each row of curves."""
    return np.trapezoid((curve - truth.pdf(grid)) ** 2, grid)


# %% [markdown]
# A network that copies made-up targets inherits their blur. The GBPN of
# [notebook 05](05_gbpn_mixtures.ipynb) needed no targets: it raised the logarithm of its output
# wherever a sample fell. For a density that is not enough, because the output $f$ could rise
# everywhere for ever, as it did in [notebook 08](08_hybrid_hmm.ipynb). So we also charge for its
# integral, and lower the criterion
#
# $$C = \int f(x)\,dx - \frac{1}{n} \sum_i \ln f(x_i).$$
#
# To see what the charge does, write the output as an area times a shape, $f = I \hat p$, where $I$
# is the integral of $f$ and $\hat p$ integrates to one. The criterion falls into two parts:
#
# $$C = (I - \ln I) - \frac{1}{n} \sum_i \ln \hat p(x_i).$$
#
# The first has the slope $1 - 1/I$, so it is least at $I = 1$ exactly. The second is the
# log-likelihood of the shape, with its sign turned. The best network is therefore a true density,
# and the most likely one. Notebook 04 needed a strength $\rho$ for its penalty, and here there is
# none to choose (Silverman 1982).
#
# We need a network whose integral is easy. Let each of its $M$ hidden units be a bell: the Gaussian
# window $\varphi$ of [notebook 02](02_baselines.ipynb), with a centre $\mu_j$ and a width $h_j$
# of its own. The output adds them up with positive weights $v_j$:
#
# $$f(x) = \sum_{j=1}^{M} \frac{v_j}{h_j} \, \varphi\!\left(\frac{x - \mu_j}{h_j}\right),
# \qquad I = \sum_j v_j.$$
#
# Statisticians call this network a **Gaussian mixture**.

# %%
show(
    draw.bell_network(),
    "beyond_network",
    "A Gaussian mixture drawn as a network. Each hidden unit is a bell with its own centre and "
    "width, and the output is their weighted sum.",
)

# %% [markdown]
# We describe unit $j$ by three free numbers, the row $w_j$ of an array $w$. Exponentials keep the
# width and the weight positive. The constants are set so that numbers between $-2$ and $2$ give a
# sensible bell for any sample, which will matter in step two.


# %%
def units(w, x):
    """The centres, widths and weights, from an array with three numbers in each row."""
    centres = x.mean() + 1.2 * x.std() * w[:, 0]
    return centres, 0.3 * x.std() * np.exp(0.6 * w[:, 1]), np.exp(w[:, 2])


def output(w, x, at):
    """The network's output at the points `at`, and its integral."""
    centres, widths, weights = units(w, x)
    bells = np.exp(-(((at[:, None] - centres) / widths) ** 2) / 2) / (widths * np.sqrt(2 * np.pi))
    return bells @ weights + 1e-300, weights.sum()


def criterion(numbers, x):
    f, integral = output(numbers.reshape(-1, 3), x, x)
    return integral - np.log(f).mean()


def train(x, M):
    """Start with the bells spread over the data, and let SciPy go downhill."""
    places = (np.quantile(x, (np.arange(M) + 0.5) / M) - x.mean()) / (1.2 * x.std())
    start = np.column_stack([places, np.zeros(M), np.full(M, -np.log(M))])
    # A bell may not shrink onto a single point, where the likelihood would be infinite.
    limits = [(-4, 4), (-4, 4), (-12, 4)] * M
    return minimize(criterion, start.ravel(), args=(x,), bounds=limits).x.reshape(M, 3)


# %%
singles = {}
for M in (2, 4, 12):
    singles[M], integral = output(train(x, M), x, grid)
    print(f"{M:2} units: integral {about(integral, '.2f')}, ISE {about(ise(singles[M]), '.2g')}")
    assert abs(integral - 1) < 0.03

show(
    draw.single_networks(truth, x, grid, singles),
    "beyond_one_network",
    "Three networks trained on the same 200 points, which are the grey ticks. Two units are too "
    "few, and twelve grow a spike wherever a few points happen to crowd.",
)

# %% [markdown]
# The integral takes care of itself. The size, which is the number of units, does not. Some size in
# between does best, but we can tell which only because we know the truth. The likelihood cannot
# tell us, since it always prefers more units.
#
# ## Step two: do not choose a network
#
# Many networks explain 200 points about equally well. Where they agree is the signal, and where
# they differ is chance. So we will average them, each according to how probable it is.
#
# **The likelihood** of a network is the density that it gives to the whole sample,
# $L(w) = \prod_i \hat p(x_i)$, with $\hat p = f / I$.
#
# **The prior** says what we expect before we see the data. Each unit's three numbers are standard
# Gaussian, with the density $g(w_j)$, and each further unit makes a network less probable by a
# factor $\chi = 0.7$. By Bayes' rule, the probability of a network given the data is then
#
# $$P(w) \propto L(w) \; \chi^M \prod_{j=1}^{M} g(w_j).$$
#
# The estimate that we want is the mean of $\hat p$ under $P$. That is an integral over all networks
# of all sizes, and we cannot do it. But notebook 04 met the same trouble, and drew *points* by
# Metropolis-Hastings. The same rule can draw *networks*. From the network $w$, propose another,
# $w'$, with the probability $q(w' \mid w)$, and accept it with the probability $\min(1, R)$, where
#
# $$R = \frac{P(w') \, q(w \mid w')}{P(w) \, q(w' \mid w)}.$$
#
# The unknown constant in $P$ cancels. We use three kinds of proposal, and write $L'$ for $L(w')$.
#
# 1. **Move** one unit, by adding a little Gaussian noise to its numbers. The way back is as likely
#    as the way there, so $q$ cancels, and so do the other units' priors:
#    $$R = \frac{L'}{L} \, \frac{g(w_j')}{g(w_j)}.$$
# 2. **Add** a unit $w_j$, drawn from $g$ and put in one of the $M + 1$ places in the list. This
#    proposal has the probability $g(w_j) / (M + 1)$. The way back is to remove that one of the
#    $M + 1$ units, with the probability $1 / (M + 1)$. The prior gains a factor $\chi \, g(w_j)$:
#    $$R = \frac{L'}{L} \; \chi \, g(w_j) \; \frac{1 / (M + 1)}{g(w_j) / (M + 1)}
#    = \frac{L'}{L} \, \chi.$$
# 3. **Remove** a unit, chosen at random. This undoes the last proposal, and we try it equally
#    often, so $R = L' / (L \, \chi)$. The only unit is never removed.
#
# A chain that also jumps between sizes is called a **reversible-jump sampler** (Green 1995). The
# code works with $\ln R$, since $L$ is a product of 200 numbers.


# %%
def propose(w, odds, rng):
    """A new network, and ln R without the likelihoods."""
    kind, j = rng.random(), rng.integers(len(w))
    if kind < 0.25:
        return np.vstack([w, rng.normal(size=3)]), np.log(odds)  # the order makes no difference
    if kind < 0.5:
        return (np.delete(w, j, axis=0), -np.log(odds)) if len(w) > 1 else (w, 0.0)
    moved = w.copy()
    moved[j] += rng.normal(size=3) * [0.04, 0.2, 0.2]  # the data says most about the centre
    return moved, (w[j] @ w[j] - moved[j] @ moved[j]) / 2


def log_likelihood(w, x):
    f, integral = output(w, x, x)
    return np.log(f / integral).sum()


# %%
def chain(x, steps, seed, odds=0.7, log_likelihood=log_likelihood):
    """The network after each step, starting from a single broad bell."""
    rng = np.random.default_rng(seed)
    w = np.array([[0.0, 2.0, 0.0]])
    now, visited = log_likelihood(w, x), []
    for _ in range(steps):
        proposal, log_ratio = propose(w, odds, rng)
        new = log_likelihood(proposal, x)
        if np.log(rng.random()) < new - now + log_ratio:
            w, now = proposal, new
        visited.append(w)  # a refusal counts the old network again
    return visited


def densities(networks, x):
    """A row for each network: its density on the grid."""
    return np.array([np.divide(*output(w, x, grid)) for w in networks])


# %% [markdown]
# A wrong $R$ gives a chain that still looks busy, so we test it where we know the answer. With the
# likelihood switched off the chain must draw from the prior, in which $M$ units have the
# probability $(1 - \chi) \, \chi^{M - 1}$.

# %%
sizes = np.array([len(w) for w in chain(x, 40_000, seed, log_likelihood=lambda w, x: 0.0)])
for M in (1, 2, 3, 4):
    visits, prior = np.mean(sizes == M), 0.3 * 0.7 ** (M - 1)
    print(f"M = {M}: {about(visits, '.2f')} of the steps, and {prior:.2f} of the prior")
    assert abs(visits - prior) < 0.04

# %% [markdown]
# Now with the data. We drop the first quarter of the steps, in which the chain is still finding the
# peaks, and keep every 100th network after that, because neighbours are nearly the same.

# %%
visited = chain(x, 20_000, seed)
members = densities(visited[5000::100], x)
average = members.mean(axis=0)
show(
    draw.averaging(truth, x, grid, [len(w) for w in visited], members),
    "beyond_ensemble",
    "The chain never settles on one size. The networks that it visits differ in their details, and "
    "their mean keeps only what most of them share.",
)

# %% [markdown]
# The mean is better than a typical member, and that is no luck of this sample. Call the members
# $\hat p_t$ and their mean $\bar p$. Split a member's error as
# $\hat p_t - p = (\bar p - p) + (\hat p_t - \bar p)$, square it, and average over $t$. The cross
# term vanishes, since $\hat p_t - \bar p$ averages to zero. After integrating,
#
# $$\text{mean ISE of the members} = \text{ISE of } \bar p
# + \text{mean of} \int (\hat p_t - \bar p)^2 \, dx.$$
#
# Averaging takes off the last term, the members' disagreement, whatever the truth is.

# %%
disagreement = np.trapezoid(members.var(axis=0), grid)
assert np.isclose(ise(members).mean(), ise(average) + disagreement)

model = NeuralDensity(random_state=seed).fit(x)
# The package has other units and another prior, but it must come to nearly the same curve.
assert np.trapezoid(np.abs(model.pdf(grid) - average), grid) / 2 < 0.08

errors = {f"one network of {M} units": ise(curve) for M, curve in singles.items()}
errors["a member of the chain, on average"] = ise(members).mean()
errors["the mean of the members"] = ise(average)
errors["NeuralDensity"] = ise(model.pdf(grid))
table(pd.Series(errors).to_frame("ISE"), spec=".2g")

# %% [markdown]
# The identity does not promise that the mean beats *every* network. On one sample a single network
# of a lucky size may well come first in this table. The audit below asks how often that happens.
#
# In the explorer, move the number of steps to watch the chain find the peaks and the mean calm
# down. The thick curve is the mean of the last three quarters of the steps so far.

# %%
explorers.chain_explorer(truth, x, grid, visited, densities)

# %% [markdown]
# ## What NeuralDensity adds
#
# For one variable, `NeuralDensity` is this toy made fast and given more shapes. It never calls the
# multilayer perceptron of notebooks 03 to 08, and it does no backpropagation. It averages two kinds
# of model with one hidden layer, each drawn by its own reversible-jump chain.
#
# **Counts in place of points.** The line is rescaled, logarithmically in the far tails, and cut
# into some hundreds of cells. If cell $\ell$ has the middle $\dot x_\ell$, the width $V_\ell$ and
# $n_\ell$ of the points, then $-n\,C$ from step one becomes
#
# $$\ln L = \sum_\ell \big( n_\ell \ln f(\dot x_\ell) - n \, V_\ell \, f(\dot x_\ell) \big).$$
#
# So a step of a chain costs no more for a million points than for a thousand. Where rows are
# copies, the counts are scaled down to what they really tell. Where they are heaped on round
# numbers, all are first rounded to that coarser step, if they then tell far more.
#
# **Mixtures** are the toy's networks, and suit separate peaks (Richardson and Green 1997). A bell
# may also lean, or have heavier or lighter tails. In the prior, the centres are uniform over the
# data's range, the weights follow a gamma distribution, and $\ln h_j$ is Gaussian about a value
# that is itself learned. The chain can also split a bell in two, or merge two into one. Such a
# proposal transforms the numbers instead of drawing them afresh, so its $R$ has one more factor,
# the Jacobian determinant of the transformation.
#
# **Free-knot logsplines** suit edges and long tails (Kooperberg and Stone 1991). Their units are
# ramps, and they add up to the *logarithm* of the output:
#
# $$\ln f(x) = c_0 + c_1 x + c_2 x^2 + \sum_{j=1}^{M} v_j \,
# \operatorname{ramp}\!\left(\pm\frac{x - \mu_j}{h_j}\right), \qquad
# \operatorname{ramp}(z) = \begin{cases} 0 & z < -1 \\ (z + 1)^2 / 4 & |z| \le 1 \\ z & z > 1.
# \end{cases}$$
#
# The $c$'s are three more weights, and with no units they give a Gaussian. Each unit bends $\ln f$
# around its *knot* $\mu_j$, gently if $h_j$ is large and sharply if it is small, and the sign makes
# it rise away from the middle of the data. The knots are *free* because the chain adds, moves and
# removes them. Near an end of the data a unit may instead be the logarithm of the distance from it,
# so that $f$ can rise or fall there as a power.

# %%
show(
    draw.two_kinds(),
    "beyond_units",
    "The two kinds of unit, with examples set by hand. Bells add up to the density, which suits "
    "peaks. Ramps add up to its logarithm, so that one sharp ramp makes an edge.",
)

# %% [markdown]
# A new ramp with a random weight would nearly always be refused, so this chain does not draw the
# output weights $v$ at all (DiMatteo, Genovese and Kass 2001). Give each a Gaussian prior with the
# spread $\zeta_j$, and treat the $c$'s likewise. Then the logarithm of likelihood times prior is
# concave in $v$, and Newton's method finds its peak $\hat v$. Treating the peak as a Gaussian,
# which is Laplace's method, gives the likelihood averaged over all weights, called the evidence:
#
# $$\ln E = \ln L(\hat v) - \sum_j \frac{\hat v_j^2}{2 \zeta_j^2}
# - \frac{1}{2} \ln \det\big(1 + Z D Z\big).$$
#
# Here $D$ is the matrix of second derivatives of $-\ln L$ at the peak, $Z$ has the $\zeta_j$ on its
# diagonal, and $1$ is the identity matrix. The last term is Occam's razor: each weight that the
# data has to pin down costs about half the logarithm of the number of points that do so. A new
# ramp is accepted by the toy's rule, with $E$ for $L$:
#
# $$R = \frac{E'}{E} \; \chi \; \frac{g(w_j)}{q(w_j)}.$$
#
# The last factor no longer cancels, because the prior $g$ favours wide ramps while the proposal $q$
# tries all widths alike.
#
# **The blend.** The two chains' means are weighed by how well each predicts a point that is left
# out. Their members' disagreement gives `model.band(x)`, which holds the true density at about nine
# points in ten. The [manual](../docs/neural-density.md) has the constants and the tails.
#
# ## A gallery
#
# The rivals are the strongest that we found. GetDist is a kernel estimate from cosmology, which
# corrects its own bias and knows about bounds. The other is a single Gaussian mixture, with the
# best of five starts for each size and the size chosen by the Bayesian information criterion (BIC).
#
# The upper densities are drawn by lot from our 25 test densities. The lower row is real data that
# comes with scikit-learn: Anderson's irises (Fisher 1936), the progress of diabetes in a year
# (Efron, Hastie, Johnstone and Tibshirani 2004), and cell nuclei from breast tumours (Street,
# Wolberg and Mangasarian 1993).

# %% tags=["cover"]
names = np.random.default_rng(seed).choice(list(BENCHMARK_DENSITIES), 3, replace=False)
show(
    draw.gallery(names, study.real_columns(), 1000, seed),
    "beyond_gallery",
    "Above, 1,000 points from each of three densities drawn by lot, with each method's error: "
    "lower is better. Below, three real columns over their histograms, where no truth is known.",
)

# %% [markdown]
# Here are all 25 densities. Move the sample size, and see how many points it takes before the
# claw's five fingers appear, and how the band narrows.

# %%
explorers.density_explorer(seed)

# %% [markdown]
# ## Asking the model questions
#
# A fitted density answers the questions that a distribution from `scipy.stats` does, under the same
# names. Take the lengths of 150 iris petals, from three species.

# %%
iris = load_iris(as_frame=True)
length = iris.data["petal length (cm)"]
petals = NeuralDensity(support=(0, None), random_state=seed).fit(length)

answers = {
    "mean()": petals.mean(),
    "std()": petals.std(),
    "median()": petals.median(),
    "mode(), the most likely length": petals.mode(),
    "sf(6), the share over 6 cm": petals.sf(6),
    "isf(0.01), the length that 1% exceed": petals.isf(0.01),
}
table(pd.Series(answers).to_frame("answer"), spec=".2g")

# %% [markdown]
# Such summaries hide that the lengths come in two clusters. So does `interval(0.9)`, which cuts 5%
# off each end, and includes a stretch with no petals. `hdi(0.9)` is the **highest-density region**:
# lower a level until the places where the density is above it hold 90% of the mass. No region of
# that mass is shorter, and it may come in several pieces.

# %%
region = petals.hdi(0.9)
assert np.isclose(np.sum(petals.cdf(region[:, 1]) - petals.cdf(region[:, 0])), 0.9, atol=0.002)
show(
    draw.regions(petals, petals.interval(0.9), region),
    "beyond_regions",
    "Two regions that each hold 90% of the petals. The interval spans the gap between the species, "
    "and the highest-density region leaves it out.",
)

# %% [markdown]
# `p_value` turns this around. It is the chance that a draw has a density no higher than the given
# row's, so the 90% region is where it is at least 0.1. If we flag the rows under 0.01, we flag 1%
# of ordinary rows, as far as the model is right. It works for any number of variables.
#
# `rvs` draws new values. `sample` draws them as the rows of a table, and can round them as the data
# was rounded.

# %%
for cm in (1.5, 2.5, 4.5, 8.0):
    print(f"a petal of {cm} cm: p = {about(petals.p_value(cm), '.1g')}")
print("draws:  ", *(about(cm, ".3f") for cm in petals.rvs(5, random_state=seed)))
print("rounded:", *(about(cm) for cm in petals.sample(5, random_state=seed, rounded=True)[:, 0]))

# %% [markdown]
# ## Several variables
#
# Cells do not scale to several variables, so the recipe changes. Any density is a product of
# conditional ones, such as $p(x, y) = p(x) \, p(y \mid x)$. For each factor a multilayer perceptron
# reads the earlier variables, and its outputs are the centres, widths and weights of a mixture for
# the next. These are **autoregressive mixture-density networks** (Bishop 1994), trained by
# backpropagation on the likelihood. They are blended with Gaussian mixtures, in the shares that
# best predict held-out rows.
#
# Here are the 442 diabetes patients: body mass index, blood pressure, and how far the disease
# progressed in the following year. With three or more columns, `plot` draws a corner plot.

# %%
diabetes = load_diabetes(as_frame=True, scaled=False).frame
patients = diabetes[["bmi", "bp", "target"]].rename(columns={"target": "progression"})
joint = NeuralDensity(support=(0, None), random_state=seed).fit(patients)

fig, ax = figure(size=(6.5, 6))
joint.plot(ax, levels=[0.68, 0.95])
show(
    fig,
    "beyond_corner",
    "Each column's own density with its 90% band, and for each pair the regions that hold 68% and "
    "95% of the patients. Progression rises with both of the others.",
)

# %% [markdown]
# A curve on the diagonal is a **marginal**, in which the other columns are integrated out. A
# **conditional** fixes some columns and integrates out the rest. Both answer all the questions
# above. With a table as `given` there is one distribution for each row, which makes the density a
# regression with error bars.

# %%
low, high = joint.marginal("progression").interval(0.9)
print(f"any patient:   90% between {about(low)} and {about(high)}")
low, high = joint.conditional("progression", given={"bmi": 35}).interval(0.9)
print(f"a bmi of 35:   90% between {about(low)} and {about(high)}")

low, high = joint.conditional("progression", given=patients[["bmi", "bp"]]).interval(0.9)
inside = patients.progression.between(low, high).mean()
print(f"{about(inside, '.0%')} of these patients lie inside their own 90% interval")

# %% [markdown]
# Move the given body mass index. The distribution shifts, as a regression line would tell you, but
# it also changes its width and its lean.

# %%
explorers.conditional_explorer(joint, patients)

# %% [markdown]
# Models of several groups share one axes if each has a `label`, and `log=True` gives a log axis.

# %%
fig, (left, right) = figure(1, 2)
for number, flowers in iris.data.groupby(iris.target):
    species = iris.target_names[number]
    one = NeuralDensity(random_state=seed).fit(flowers["sepal length (cm)"])
    one.plot(left, label=species)
areas = study.real_columns()["Breast tumours"]
NeuralDensity(support=(0, None), random_state=seed).fit(areas).plot(right, log=True, band=0.95)
show(
    fig,
    "beyond_groups",
    "Left, one curve and 90% band for each species, from 50 flowers each. Right, the tumours of "
    "the gallery on a log axis, where equal areas still hold equal shares.",
)

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (on paper).** Suppose that the prior on the number of units were Poisson,
# proportional to $\chi^M / M!$ in place of $\chi^M$. What is $R$ for adding a unit to $M$
# others, and for removing one of $M$?
#
# <details><summary>Solution</summary>
#
# The proposals are the same, so only the prior's ratio changes. From $M$ units to $M + 1$ it gains
# $\chi \, g(w_j) / (M + 1)$, and $g$ cancels as before, so $R = (L' / L) \, \chi / (M + 1)$.
# Removing one of $M$ undoes an addition to $M - 1$, so $R = (L' / L) \, M / \chi$. Each further
# unit now costs more than the last.
#
# </details>

# %% [markdown]
# **Exercise 2.** We seem to have traded the choice of $M$ for the choice of $\chi$. Run the chain
# with `odds=0.2` and `odds=0.9`. How much does the number of units change, and how much the mean
# curve? Compare that with the change from 4 units to 12 in step one.
#
# <details><summary>Solution</summary>
#
# The generous chain uses more units, but the extra ones land in a different place in each member,
# and average out. The two means are far closer to each other than the two single networks are.
#
# ```python
# frugal, generous = (chain(x, 20_000, seed, odds)[5000::100] for odds in (0.2, 0.9))
# assert np.mean([len(w) for w in generous]) > np.mean([len(w) for w in frugal]) + 1
#
# change = densities(generous, x).mean(axis=0) - densities(frugal, x).mean(axis=0)
# assert np.abs(change).sum() < np.abs(singles[12] - singles[4]).sum() / 2
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** A common rule calls a value unusual if it lies over two standard deviations from
# the mean. Find a petal length that passes this rule easily, although `p_value` flags it at 5%.
# Then draw 20,000 petals from the model, and count how many of them `p_value` flags.
#
# <details><summary>Solution</summary>
#
# A petal of 2.5 cm is less than one standard deviation from the mean, but it lies in the gap
# between the species. Of the model's own draws 5% are flagged, as promised.
#
# ```python
# assert abs(2.5 - petals.mean()) < petals.std() and petals.p_value(2.5) < 0.05
#
# flagged = petals.p_value(petals.rvs(20_000, random_state=seed)) < 0.05
# assert abs(flagged.mean() - 0.05) < 0.005
# ```
#
# </details>

# %% [markdown]
# ## The audit
#
# Our own claims get the same test as the papers', on seeds that played no part in setting the
# thresholds. The audit takes about 25 seconds on two cores.
#
# First the toy. On new samples of the three peaks, we compare the mean of the chain with single
# networks of 2 to 6 units: the one that BIC chooses, and the one that turns out to be best, which
# nobody could choose without the truth.


# %%
def toy_errors(seed):
    x = truth.sample(200, seed)
    networks = [train(x, M) for M in range(2, 7)]
    bic = [w.size * np.log(len(x)) - 2 * log_likelihood(w, x) for w in networks]
    single = ise(densities(networks, x))
    mean = ise(densities(chain(x, 20_000, seed)[5000::100], x).mean(axis=0))
    return {"chosen": mean / single[np.argmin(bic)], "best": mean / single.min()}


toy = pd.DataFrame(over_seeds(toy_errors, audit_seeds(seed, 2 * n_seeds)))
beats_the_best = Claim(
    "The toy's mean beats even the single network that is best in hindsight",
    source=OURS,
    statistic="its ISE over that network's",
    values=toy["best"],
    at_most=1,
)
beats_the_chosen = Claim(
    "The toy's mean beats the single network that BIC chooses",
    source=OURS,
    statistic="its ISE over that network's",
    values=toy["chosen"],
    at_most=1,
)
beats_the_chosen

# %% [markdown]
# Now the package. The test densities are Marron and Wand's 15 mixtures of Gaussians and ten others.
# Every method gets the same 500 points. We divide each rival's ISE by ours, and take the geometric
# mean over the seeds.
#
# Two things favour us. All the methods are told a density's bounds, but the Gaussian mixture cannot
# use them, which is why it is so far behind on the exponential and the uniform. And `NeuralDensity`
# was developed on these densities, so the [benchmarks](../docs/benchmarks.md) also try others.

# %%
chosen = list(BENCHMARK_DENSITIES)[:n_densities]
runs = pd.concat(over_seeds(study.errors, audit_seeds(seed, n_seeds), n=n_audit, names=chosen))
covered = runs.pop("covered")
ratios = runs.div(runs.pop("NeuralDensity"), axis=0)
by_density = ratios.groupby("density", sort=False).agg(gmean)
show(
    draw.ratios(by_density),
    "beyond_comparison",
    "Each rival's error as a multiple of NeuralDensity's. A mark in the shaded part is a density "
    "on which that rival is the more accurate of the two.",
)

# %%
summary = {
    "its ISE over ours": by_density.agg(gmean),
    "densities on which it wins": (by_density < 1).sum(),
    "its best ratio": by_density.min(),
}
table(pd.DataFrame(summary), spec=".2g")

# %%
by_seed = 1 / ratios.groupby("seed").agg(gmean)
beats_the_papers = Claim(
    "NeuralDensity is more accurate than both of Trentin's networks and a tuned Parzen window",
    source=OURS,
    statistic="its ISE over that of the best of the three, geometric mean over the densities",
    values=by_seed[["soft-constrained MLP", "Parzen neural network", "tuned Parzen"]].max(axis=1),
    at_most=0.8,
)
beats_the_peers = Claim(
    "NeuralDensity is more accurate than GetDist and a Gaussian mixture",
    source=OURS,
    statistic="its ISE over that of the better of the two, geometric mean over the densities",
    values=by_seed[["GetDist", "Gaussian mixture"]].max(axis=1),
    at_most=0.9,
)
beats_the_peers

# %%
density, rival = by_density.stack().idxmin()
worst = ratios.loc[density, rival]
always_best = Claim(
    "NeuralDensity is the most accurate method on every density",
    source=OURS,
    statistic="the best ratio of any rival on any density, geometric mean over the seeds",
    values=gmean(worst),
    standard_error=gmean(worst) * np.log(worst).std(ddof=0) / np.sqrt(max(n_seeds - 1, 1)),
    at_least=1,
)
honest_band = Claim(
    "The 90% band holds the true density about nine times in ten",
    source=OURS,
    statistic="share of the mass at which it does, mean over the densities",
    values=covered.groupby("seed").mean(),
    at_least=0.85,
    at_most=0.95,
)

# %% [markdown]
# ### All the verdicts

# %%
closing_table(
    beats_the_chosen, beats_the_best, beats_the_papers, beats_the_peers, always_best, honest_band
)

# %% [markdown]
# ## What we found
#
# - Trained on the likelihood, a network needs no targets and no $\rho$.
# - Averaging the networks that a chain visits removes the choice of size, and gives a band. The
#   mean usually beats a single network, though not on every sample.
# - The gain is largest where the density has an edge or a long tail, as do the uniform, the
#   exponential and the gamma.
# - **It does not always win.** A single Gaussian mixture is as good or better where the truth is
#   one or two Gaussians, since it knows the answer's form. On the claw's narrow peaks, a Parzen
#   window and both of Trentin's networks are clearly better. Rivals win narrowly on a few other
#   densities, and a kernel estimate is quicker.
# - The band is honest on average, but it cannot cover a detail that the sample is too small to
#   show.
#
# The [recipes](../docs/recipes.md) put these methods to work on six everyday tasks.

# %% [markdown] tags=["navigation"]
# ---
# [← Previous: 08 hybrid hmm](08_hybrid_hmm.ipynb) ·
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual) ·
# [Next: 10 your data →](10_your_data.ipynb)
