# %% [markdown]
# # Cysteine bonds: densities in 300 dimensions
#
# **Does the Parzen neural network (PNN) work on real data?** Slide 18 of Trentin's 2006 talk says
# that it tells bonded cysteines from free ones 81.16% of the time, ahead of an ordinary multilayer
# perceptron (MLP, 80.25%) and of the Parzen window that it learns from (76.11%).
#
# You will turn two densities into a classifier, see why the PNN of
# [notebook 03](03_parzen_neural_network.ipynb) is in trouble in 300 dimensions, and derive a way
# out. The audit then repeats the slide's experiment. [One page](../docs/notation.md) lists the
# symbols.
#
# The [data](../docs/cysteines.md) is from Martelli, Fariselli, Malaguti and Casadio (2002). It is
# downloaded on first use, or read from the archive or folder that `CYSTEINE_DATA` names.

# %% tags=["parameters"]
seed = 0
n_chains = 969  # small: 120
n_folds = 20  # small: 4

# %%
from functools import partial

import numpy as np
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

from neuraldensity import DensityClassifier, ParzenNeuralNetwork, ParzenWindow
from neuraldensity.companion.claims import OURS, Claim, audit_seeds
from neuraldensity.companion.lessons.cysteines import figures, study
from neuraldensity.companion.lessons.cysteines.dataset import load_cysteines
from neuraldensity.companion.style import about, show, table
from neuraldensity.companion.verdicts import closing_table

data = study.subset(load_cysteines(), n_chains, n_folds)
patterns, bonded = data.patterns, data.bonded
print(f"{len(set(data.chain))} chains, {len(bonded)} cysteines, {bonded.sum()} bonded")

# %% [markdown]
# ## The task
#
# A protein is a chain of amino acids, of 20 kinds. Two of one kind, cysteine (C), can bond and pin
# the folded chain together. We are to say whether a given cysteine is bonded, from the 15 positions
# around it. Each position is described by how often each amino acid stands there in related
# proteins, so a *pattern* $x$ has $d = 15 \times 20 = 300$ numbers.

# %%
show(
    figures.class_difference(data),
    "cysteines_patterns",
    "The mean pattern of bonded cysteines, less that of free ones. The classes differ a little "
    "almost everywhere. Most of all, a bonded cysteine is more often still a cysteine in related "
    "proteins, and a free one more often has another three places away.",
)

# %% [markdown]
# The slide has 967 sequences and this set 969 chains, with the same windows and number of folds. It
# is probably the same set, but we could not confirm that.
#
# A method must be judged on patterns that it has never seen, and that includes the patterns that
# chose its settings. So the lesson splits the data in three: half to fit the models, a quarter to
# choose their settings, and a quarter to test them. The set comes divided into 20 *folds* of whole
# chains, and we keep those together, because the cysteines of one chain are much alike.

# %%
quarter = data.fold % 4
fitting, choosing, testing = quarter < 2, quarter == 2, quarter == 3


def accuracy(odds, rows=testing):
    """The percentage of the rows at which positive odds mean a bond, and negative ones none."""
    return 100 * np.mean((odds[rows] > 0) == bonded[rows])


print(f"Always answering 'free' is right {accuracy(-np.ones(len(bonded))):.1f}% of the time")

# %% [markdown]
# ## From two densities to a decision
#
# Let the class $y$ be 1 for bonded and 0 for free. Estimate one density from the bonded patterns,
# $\hat p(x \mid 1)$, and one from the free ones, $\hat p(x \mid 0)$. Bayes' rule says that the
# probability of a class is proportional to its density at $x$, times its share of the data,
# $P(y)$. So the logarithm of the odds on a bond is
#
# $$\ln \frac{P(1 \mid x)}{P(0 \mid x)}
# = \ln \hat p(x \mid 1) - \ln \hat p(x \mid 0) + \ln \frac{P(1)}{P(0)}$$
#
# and we answer "bonded" when it is positive. For the densities, start with the Gaussian Parzen
# window of [notebook 02](02_baselines.ipynb), in $d$ variables, with the bandwidth $h$ and a
# class's $n$ patterns $x_i$:
#
# $$\hat p(x) = \frac{1}{(\sqrt{2 \pi} \, h)^d} \cdot \frac{1}{n} \sum_{i=1}^{n}
# \exp\left(-\frac{\lVert x - x_i \rVert^2}{2 h^2}\right)$$
#
# A 300th power soon leaves the range of floating point, so we compute only logarithms. SciPy's
# `logsumexp` gives the logarithm of a sum of exponentials without forming them.


# %%
def log_parzen(at, x, h):
    squared_distances = (at**2).sum(axis=1)[:, None] - 2 * at @ x.T + (x**2).sum(axis=1)
    log_mean = logsumexp(-squared_distances / (2 * h**2), axis=1) - np.log(len(x))
    return log_mean - x.shape[1] * np.log(np.sqrt(2 * np.pi) * h)


def log_densities(estimate, x, h):
    """For the free class and the bonded: the estimate from its fitting rows, at every row."""
    return np.array([estimate(x, x[fitting & (bonded == y)], h) for y in (0, 1)])


log_shares = np.log(bonded[fitting].mean() / (1 - bonded[fitting].mean()))
parzen_logs = {h: log_densities(log_parzen, patterns, h) for h in (0.2, 0.55, 2.0)}
parzen_odds = {h: logs[1] - logs[0] + log_shares for h, logs in parzen_logs.items()}
best_h = max(parzen_odds, key=lambda h: accuracy(parzen_odds[h], choosing))
print(f"The choosing rows pick h = {best_h}, which scores {accuracy(parzen_odds[best_h]):.1f}%")

packaged = study.fit(DensityClassifier(ParzenWindow(best_h)), patterns[fitting], bonded[fitting])
assert np.array_equal(packaged.predict(patterns[testing]), parzen_odds[best_h][testing] > 0)

# %%
show(
    figures.odds_by_class({f"h = {h}": odds for h, odds in parzen_odds.items()}, bonded, testing),
    "cysteines_parzen_odds",
    "The Parzen classifier's log-odds on the test rows; note the three scales. A narrow window "
    "gives wild odds. A broad one still sorts the classes, but so faintly that the shares outvote "
    "it, and every cysteine falls on the free side of zero.",
)

# %% [markdown]
# That is not far from the slide's 76%, with half of the data. The package's `DensityClassifier`
# does the same with any density estimator, and the assertion shows that it gives the same answers.
#
# ## Why the PNN is in trouble
#
# The PNN learns each class's density from leave-one-out Parzen estimates at that class's own
# patterns. Look at those targets.

# %%
teacher = study.fit(ParzenWindow(0.55), patterns[fitting & bonded])
log_targets = teacher.leave_one_out() / np.log(10)
print(f"The targets run from 1e{log_targets.min():.0f} to 1e{log_targets.max():.0f}")

# %% [markdown]
# They are all but zero, and the largest is billions of times the smallest. The slide does not say
# how it scaled them, nor what network or bandwidth it used. So **we cannot run its PNN, only a
# variant of our own**: beyond ten variables, `ParzenNeuralNetwork` learns the *logarithm* of the
# targets. We give it two hidden units, which is already about 600 weights, and first try it bare.


# %%
def log_pnn(at, x, h, **options):
    network = ParzenNeuralNetwork(hidden=2, bandwidth=h, random_state=seed, **options)
    return study.fit(network, x).logpdf(at)


bare_logs = log_densities(partial(log_pnn, envelope=False, anchors=False), patterns, 0.55)
print(f"Bare networks score {about(accuracy(bare_logs[1] - bare_logs[0] + log_shares), '.1f')}%")

# %% [markdown]
# That is worse than always answering "free". To see why, expand the distance:
#
# $$\lVert x - x_i \rVert^2 = \lVert x \rVert^2 - 2 \, x \cdot x_i + \lVert x_i \rVert^2$$
#
# The first term is the same for every $x_i$, so it comes out of the sum. Both classes'
# log-densities contain the same $-\lVert x \rVert^2 / 2 h^2$, which is large and says nothing about
# the class. In the Parzen classifier it cancels exactly. But a small network cannot learn a bowl in
# 300 dimensions, and what two networks get wrong does not cancel. Worse, each is then asked about
# the other class's patterns, where it was never taught.
#
# So the package helps in two ways, by default. It supplies the bowl as an *envelope*,
# $-\lVert x - \bar x \rVert^2 / 2 h^2$, where $\bar x$ is the class's mean pattern, and the network
# learns only what is left. And it adds *anchors*: made-up patterns off the data, with the Parzen
# estimate there as their targets. Neither is on the slides.

# %%
pnn_logs = log_densities(log_pnn, patterns, 0.55)
print(f"With help they score {about(accuracy(pnn_logs[1] - pnn_logs[0] + log_shares), '.1f')}%")
panels = {"Parzen": parzen_logs[0.55], "Bare networks": bare_logs, "With help": pnn_logs}
show(
    figures.two_densities(panels, bonded, testing),
    "cysteines_two_densities",
    "Each test pattern's log-density under the two classes. For Parzen they rise and fall "
    "together, and the class lies only in which side of the diagonal a point is on. Bare networks "
    "lose the diagonal. With help they find it, but their errors still blur its two sides.",
)

# %% [markdown]
# ## Put the patterns on a sphere
#
# The pupil is still behind its teacher, and far from the slide's 81%. The expansion suggests a
# better way to be rid of the bowl. If every pattern has length one, its first and last terms are
# constants, and
#
# $$\ln \hat p(x) = \text{constant}
# + \ln \frac{1}{n} \sum_i \exp\left(\frac{x \cdot x_i}{h^2}\right)$$
#
# Now make the window broad beside the products $x \cdot x_i$, which in 300 dimensions are mostly
# near zero, so that the exponents are small. The exponential of a small number is about one plus
# that number, and the logarithm of one plus a small number is about that number. Apply the first
# rule to each term, and the second to their mean:
#
# $$\ln \hat p(x) \approx \text{constant}
# + \ln\left(1 + \frac{x \cdot \bar x}{h^2}\right)
# \approx \text{constant} + \frac{x \cdot \bar x}{h^2}$$
#
# **The log-target is nearly linear in $x$**, and a linear function carries over to places where it
# was not taught. Indeed, on the sphere the envelope is this function plus a constant, so the
# network has only a small correction left to learn.
#
# We prepare the patterns in three steps, none of which uses a label.
#
# 1. **Take square roots.** The inputs are frequencies, and a large frequency varies more than a
#    small one. The root evens that out.
# 2. **Centre and whiten.** Turn to the directions in which the patterns vary independently, and
#    divide each by its standard deviation, so that a few loud ones do not drown the rest. We add
#    the mean variance to each first, or the quietest directions would be blown up into noise.
# 3. **Scale each pattern to length one.**


# %%
def to_sphere(x):
    roots = np.sqrt(x)
    centred = roots - roots[fitting].mean(axis=0)
    variances, directions = np.linalg.eigh(np.cov(centred[fitting], rowvar=False))
    whitened = centred @ directions / np.sqrt(variances + variances.mean())
    return whitened / np.linalg.norm(whitened, axis=1, keepdims=True)


sphere = to_sphere(patterns)
packaged = study.Sphere().fit(patterns[fitting]).transform(patterns)
assert np.allclose(sphere @ sphere[0], packaged @ packaged[0])  # the same, up to a rotation

h = 0.7
sphere_logs = log_densities(log_parzen, sphere, h)
pnn_sphere_logs = log_densities(log_pnn, sphere, h)
linear = sphere @ sphere[fitting & bonded].mean(axis=0) / h**2

# %% tags=["cover"]
show(
    figures.on_the_sphere(linear, sphere_logs[1], pnn_sphere_logs, bonded, testing),
    "cysteines_sphere",
    "The test patterns on the sphere. Left: the Parzen log-density of the bonded class is nearly "
    "the linear function that we derived. Right: the shared bowl is gone. The cloud now runs "
    "across the diagonal, with one class at each end.",
)

# %% [markdown]
# ## Fit the threshold
#
# We saw the price of a broad window above: the ratio of the densities sorts the patterns well, but
# is too faint to outvote the shares. So we drop the shares, and fit the threshold on the choosing
# rows. A *logistic regression* does that. It finds the weighted sum of its inputs, plus a constant,
# that best serves as the log-odds. With one input, that amounts to a threshold.


# %%
def calibrated(*clues):
    inputs = np.column_stack(clues)
    inputs = inputs / inputs[choosing].std(axis=0)
    return LogisticRegression().fit(inputs[choosing], bonded[choosing]).decision_function(inputs)


ratio = pnn_sphere_logs[1] - pnn_sphere_logs[0]
print(f"With the shares:    {about(accuracy(ratio + log_shares), '.1f')}%")
print(f"With the threshold: {about(accuracy(calibrated(ratio)), '.1f')}%")

# %% [markdown]
# ## Ask the rest of the chain
#
# So far each cysteine was judged alone. But bonds form in some surroundings and not in others, so
# few chains mix bonded cysteines with free ones, and the scores of a cysteine's companions are
# evidence too. Also, a bond joins two cysteines, so a chain with an odd number must leave one free,
# and a lone cysteine has no partner. The same logistic regression can weigh these clues. None of
# them uses a label of the chain that is being judged.

# %%
_, chain, counts = np.unique(data.chain, return_inverse=True, return_counts=True)
count = counts[chain]
bonded_share = np.bincount(chain, bonded) / counts
print(f"{np.sum((bonded_share > 0) & (bonded_share < 1))} of {len(counts)} chains have both kinds")


def pooled(scores):
    chain_mean = np.bincount(chain, scores)[chain] / count
    return calibrated(scores, chain_mean, count == 1, count % 2)


print(f"With the rest of the chain: {about(accuracy(pooled(ratio)), '.1f')}%")

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (on paper).** On the sphere, with a broad window, what is the difference of the two
# classes' log-densities? What shape is the boundary between the classes, and what does that leave
# for a network to add?
#
# <details><summary>Solution</summary>
#
# The constants are the same for both classes. With $\bar x_1$ and $\bar x_0$ their mean patterns,
#
# $$\ln \hat p(x \mid 1) - \ln \hat p(x \mid 0) \approx \frac{x \cdot (\bar x_1 - \bar x_0)}{h^2}$$
#
# The boundary is a plane, at right angles to the line between the two means. The bandwidth only
# scales the score, so a fitted threshold undoes it. This leaves a network very little to add, and
# the two means alone do about as well:
#
# ```python
# between = sphere[fitting & bonded].mean(axis=0) - sphere[fitting & ~bonded].mean(axis=0)
# by_means = accuracy(calibrated(sphere @ between))
# assert abs(by_means - accuracy(calibrated(ratio))) < 2
# ```
#
# </details>

# %% [markdown]
# **Exercise 2.** Why did we need choosing rows? Pick the Parzen bandwidth by its accuracy on the
# fitting rows instead. Which one wins, what does it promise, and what does it deliver?
#
# <details><summary>Solution</summary>
#
# The narrowest wins, and promises nearly 100%, because each fitting pattern sits under its own
# window. On the test rows it is far below that, and worse than the honest choice.
#
# ```python
# flattered = max(parzen_odds, key=lambda h: accuracy(parzen_odds[h], fitting))
# odds = parzen_odds[flattered]
# print(flattered, accuracy(odds, fitting), accuracy(odds))
# assert flattered == 0.2 and accuracy(odds, fitting) > 99
# assert accuracy(odds) < accuracy(parzen_odds[best_h])
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** Is the PNN needed for the gain from the chain? Pool the scores of the plain Parzen
# classifier, on the raw patterns.
#
# <details><summary>Solution</summary>
#
# No. Pooling lifts the plain Parzen classifier above the PNN that judges each cysteine alone.
# Knowing something about proteins is worth more here than the choice of estimator.
#
# ```python
# with_chain = accuracy(pooled(parzen_odds[best_h]))
# print(with_chain)
# assert with_chain > accuracy(calibrated(ratio)) + 2
# ```
#
# </details>

# %% [markdown]
# ## The audit
#
# The audit takes about 75 seconds on two cores.
#
# ### Nested cross-validation
#
# The lesson tested on a quarter of the data, and fitted on only half. The slide uses all of it, by
# *cross-validation*: each of the 20 folds is predicted by a model fitted to the other 19. Settings
# must still be chosen without the fold that is tested, so a second cross-validation runs inside the
# first. To save time, the folds are put in four groups of five, and the inner one works on the
# three groups that do not hold the tested fold.

# %%
show(
    figures.nested_folds(),
    "cysteines_nested_folds",
    "How one fold is predicted. In the first three rows, each candidate setting is fitted to two "
    "groups and scored on a third. The best is then fitted to all the other 19 folds. The tested "
    "fold takes no part until the end.",
)

# %% [markdown]
# The threshold and the weights of the chain's clues are fitted to the inner scores too. The slide
# gives no settings, so the candidates are ours. The MLP is scikit-learn's, trained on the labels
# directly, and its setting is how strongly its weights are pulled towards zero.

# %%
(audit_seed,) = audit_seeds(seed, 1)


def pnn(h):
    return ParzenNeuralNetwork(hidden=2, bandwidth=h, random_state=audit_seed)


def mlp(decay):
    options = {"learning_rate_init": 0.003, "max_iter": 30, "random_state": audit_seed}
    return MLPClassifier(32, alpha=decay, **options)


candidates = {
    "Parzen": {h: DensityClassifier(ParzenWindow(h)) for h in (0.45, 0.55, 0.65)},
    "MLP": {decay: mlp(decay) for decay in (0.3, 1.0, 3.0)},
    "our PNN": {h: DensityClassifier(pnn(h)) for h in (0.4, 0.55)},
}
results = {"always free": np.full(len(bonded), -1.0)}
results |= {name: study.nested_scores(each, data).test for name, each in candidates.items()}

# %% [markdown]
# Next come the sphere and the fitted threshold. To compare like with like, the Parzen window, the
# MLP and a plain linear classifier get the same help, and two candidates each.


# %%
def on_sphere(model):
    return make_pipeline(study.Sphere(), model)


def bayes(density):
    return on_sphere(DensityClassifier(density, priors=(1, 1)))


candidates = {
    "Parzen, sphere": {h: bayes(ParzenWindow(h)) for h in (0.4, 0.7)},
    "MLP, sphere": {decay: on_sphere(mlp(decay)) for decay in (0.03, 0.3)},
    "linear, sphere": {c: on_sphere(LogisticRegression(C=c)) for c in (0.3, 3.0)},
    "our PNN, sphere": {h: bayes(pnn(h)) for h in (0.7, 1.4)},
}
scores = {name: study.nested_scores(each, data, by_rank=True) for name, each in candidates.items()}
results |= {name: study.second_stage(each, data) for name, each in scores.items()}
for name in ("Parzen, sphere", "our PNN, sphere"):
    results[f"{name} and chain"] = study.second_stage(scores[name], data, study.with_pairing)

# %%
slide = {"Parzen": 76.11, "MLP": 80.25, "PNN": 81.16}
show(
    figures.accuracy_chart(study.accuracies(results, data), slide, state_of_the_art=88),
    "trentin2006_slide18_cysteines",
    "The figures of Trentin (2006), slide 18, above our measurements. Our Parzen window and MLP "
    "match the slide's. On the sphere all four methods are close to its PNN. The dashed line is "
    "another group's result, which the slide quotes as the state of the art.",
)
table(study.accuracies(results, data), spec=".1f")

# %% [markdown]
# ### The slide's three figures
#
# There is only one data set, so these verdicts rest on standard errors, and not on a count of
# seeds. The cysteines of a chain tend to be right or wrong together, so the errors count chains. We
# call a figure reproduced if ours is at most two standard errors below it.
#
# Reaching a figure with settings of our own shows that it can be reached. Missing it would show
# only that our settings were not the author's. So the PNN's figure, as printed, is not testable.

# %%
SLIDE = "Trentin 2006, slide 18"
UNKNOWN = "the slide gives no network, bandwidth or scaling of the targets"
VARIANT = "two hidden units, log targets, an envelope and anchors"
SPHERE = f"{VARIANT}; whitened square roots on a sphere; a fitted threshold"


def reaches(method, ours=None, **options):
    return Claim(
        f"The {method} classifier gets {slide[method]}% of cysteines right",
        source=SLIDE,
        statistic="standard errors by which our accuracy exceeds that",
        values=study.errors_above(slide[method], results[ours], data) if ours else (),
        at_least=-2,
        **options,
    )


repaired = reaches("PNN", "our PNN, sphere", change=SPHERE)
repaired

# %% [markdown]
# ### The slide's ranking
#
# Two methods are tested on the same cysteines, so their difference is known better than either
# accuracy. A lead of less than two standard errors could well be chance, and is inconclusive.

# %%
rivals = ["Parzen", "MLP", "Parzen, sphere", "MLP, sphere", "linear, sphere"]
table(study.differences([("our PNN, sphere", each) for each in rivals], results, data), spec=".1f")

# %% [markdown]
# The first two rows give the PNN help that its rivals do not get, so the verdicts use the next two.
# The lead over the MLP is close to two standard errors, and those leave out the luck of the
# networks' first weights. Do not lean on that verdict: it can change with the seed.


# %%
def leads(statement, method, rival, **options):
    lead, error = study.lead(results[method], results[rival], data)
    statistic = "the lead in accuracy, in points"
    return Claim(
        statement, statistic=statistic, values=lead, standard_error=error, at_least=0, **options
    )


ranking = []
for rival in ("Parzen", "MLP"):
    statement = f"The PNN is more accurate on cysteines than the {rival} classifier"
    change = "our PNN, with the sphere and a fitted threshold for both"
    ranking += [
        Claim(statement, source=SLIDE, untestable=UNKNOWN),
        leads(statement, "our PNN, sphere", f"{rival}, sphere", source=SLIDE, change=change),
    ]
ranking[1]

# %% [markdown]
# ### All the verdicts
#
# One caution. The settings were chosen inside the training folds, and the networks start from a
# fresh seed. But the *ideas*, from the envelope to the chain's clues, were found by trials on this
# same data, and no fold was kept back from all of those. The accuracies that use them may be a
# little too high, and only new proteins could say by how much.

# %%
closing_table(
    reaches("Parzen", "Parzen"),
    reaches("MLP", "MLP"),
    reaches("PNN", untestable=UNKNOWN),
    reaches("PNN", "our PNN", change=VARIANT),
    repaired,
    *ranking,
    leads(
        "The rest of the chain makes our PNN more accurate",
        "our PNN, sphere and chain",
        "our PNN, sphere",
        source=OURS,
    ),
)

# %% [markdown]
# ## What we found
#
# - The slide's figures for the Parzen window and the MLP come out as reported.
# - The slide says too little for us to run its PNN. On the raw patterns our variant falls well
#   short, because the class lies in a small difference between two large log-densities. On a
#   sphere, with a fitted threshold, it reaches the slide's figure.
# - The credit belongs to those changes and not to the network. With them a Parzen window does a
#   little better, and even a linear classifier comes within a point.
# - On the sphere, the rest of the chain is worth more than any choice of classifier. It brings the
#   accuracy to about 89%, level with the 88% that the slide quotes from Frasconi and others.

# %% [markdown] tags=["navigation"]
# ---
# [← Previous: 06 gbpn iris](06_gbpn_iris.ipynb) ·
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual) ·
# [Next: 08 hybrid hmm →](08_hybrid_hmm.ipynb)
