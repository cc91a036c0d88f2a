# %% [markdown]
# # The GBPN on Iris: knowing when not to answer
#
# Fisher's Iris data has four measurements of 150 flowers, 50 from each of three species. One
# species is easy to tell apart, and the other two overlap. **Are the GBPN's probabilities good
# enough to tell us which of its answers to distrust?**
#
# You will extend the rule of [notebook 05](05_gbpn_mixtures.ipynb) to several inputs and several
# classes, see what goes wrong when a small table stands in for an endless stream, and use the
# probabilities to decide when to ask for a second opinion. The symbols are on the
# [notation page](../docs/notation.md).
#
# The paper ends with Iris, but our copy breaks off two lines into that study. From the text we have
# only the three classes, the four features, and the word that its version of the problem was
# simplified. Everything else is chosen by us, so this is a study in the paper's spirit, and no
# replication.

# %% tags=["parameters"]
seed = 0
n_repeats = 10  # small: 1
threshold = 0.9

# %%
import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from neuraldensity import GBPNClassifier
from neuraldensity.companion.claims import Claim, audit_seeds, over_seeds
from neuraldensity.companion.lessons.gbpn_iris import figures as draw
from neuraldensity.companion.lessons.gbpn_iris import study
from neuraldensity.companion.lessons.gbpn_iris.explorers import iris_explorer
from neuraldensity.companion.style import about, show, table
from neuraldensity.companion.verdicts import closing_table

rng = np.random.default_rng(seed)
iris = load_iris()
X, y = iris.data, iris.target  # y is 0, 1 or 2

# %%
show(
    draw.flowers(),
    "gbpn1999_iris_flowers",
    "The 150 flowers, two measurements at a time. Setosa stands apart. Versicolor and virginica "
    "meet, and for a flower where they meet, the honest answer is a probability.",
)

# %% [markdown]
# ## From two classes to three
#
# The local rule, $w \leftarrow w + \eta \, \nabla \ln P(y \mid x)$, does not care how many classes
# there are. We need only a network that gives a probability for each, and its gradient.
#
# Two things change in the network. The input $x$ is now a vector of four numbers, so each hidden
# unit $j$ has a vector of weights $u_j$. And there is an output $z_k$ for each class $k$, with its
# own weights $v_{jk}$ and bias $c_k$. We write a class as a **string** $y$ with a one in its own
# place: setosa is $(1, 0, 0)$, versicolor $(0, 1, 0)$ and virginica $(0, 0, 1)$. In this notebook
# $y_k$ is entry $k$ of that string.

# %%
show(
    draw.network(),
    "gbpn1999_iris_network",
    "The network for Iris, with four inputs and an output for each species. "
    "A probability generating function then turns the three outputs into probabilities.",
)

# %% [markdown]
# The paper leaves us free to choose the probability generating function, which turns the outputs
# into $P(y \mid x)$. There are two natural choices.
#
# **Independent bits.** The paper's worked example treats each entry of the string as its own yes or
# no, with the probability $f_k = s(z_k)$ of a one, where $s$ is the logistic function. Then $\ln P$
# is a sum of three terms like that of notebook 05, and each output has the error
# $\delta_k = y_k - f_k$. This suits strings in which several bits can be on at once. For species,
# it wastes some probability on strings such as $(0, 1, 1)$, so we must divide by the total of the
# three real ones when we predict.
#
# **Softmax.** Or we can build in that exactly one class is right, as did the earlier Boltzmann
# perceptron network. Make the outputs positive, and divide by their sum:
#
# $$f_k = \frac{e^{z_k}}{\sum_{k'} e^{z_{k'}}}.$$
#
# This is Boltzmann's distribution once more, now over the classes, with $-z_k$ as the energy. It is
# the one that we shall build. Its gradient takes three steps.
#
# 1. The string picks out the class that came, so
#    $\ln P = \sum_k y_k z_k - \ln \sum_k e^{z_k}$.
# 2. With respect to $z_k$, the first term has the derivative $y_k$, and the second has
#    $e^{z_k} / \sum_{k'} e^{z_{k'}} = f_k$. So again $\delta_k = y_k - f_k$: what happened, less
#    what was expected.
# 3. A hidden unit now feeds all three outputs, so it collects an error from each:
#    $\delta_j = a_j (1 - a_j) \sum_k v_{jk} \, \delta_k$.
#
# As before, each weight's gradient is the error of the unit that it feeds, times the value that it
# carries. For a whole layer, that is an outer product.


# %%
def forward(weights, x):
    """The hidden activities and the three probabilities, for one flower or for rows of them."""
    u, b, v, c = weights
    a = 1 / (1 + np.exp(-(x @ u + b)))
    z = a @ v + c
    e = np.exp(z - z.max(axis=-1, keepdims=True))  # the shift cancels, and prevents overflow
    return a, e / e.sum(axis=-1, keepdims=True)


def gradient(weights, x, species):
    """d ln P(species | x) with respect to u, b, v and c."""
    _, _, v, _ = weights
    a, f = forward(weights, x)
    delta = np.eye(3)[species] - f
    delta_hidden = a * (1 - a) * (v @ delta)
    return np.outer(x, delta_hidden), delta_hidden, np.outer(a, delta), delta


def train(weights, X, y, eta):
    """The local rule, for each row in turn."""
    for x, species in zip(X, y):
        slopes = gradient(weights, x, species)
        weights = [w + eta * slope for w, slope in zip(weights, slopes)]
    return weights


# %% [markdown]
# The wall and the kicks act on each weight just as in notebook 05, so we leave them out here.
#
# We have no stream, so we make one: hold 50 flowers back, and pass over the other 100 again and
# again, in a new order each time. We cannot compute notebook 05's Kullback-Leibler measure $G$
# either, since nobody knows the true probabilities of real flowers. But the **log-loss**, the mean
# of $-\ln P$ for the species that came, estimates $G$ plus a constant. Lower is better, and pure
# guessing gives $\ln 3 = 1.1$.

# %%
held, taught = np.split(rng.permutation(len(X)), [50])
M = 8
start = [rng.uniform(-1, 1, size=shape) for shape in [(4, M), M, (M, 3), 3]]

weights = start
for n_passes in range(1, 301):
    order = rng.permutation(taught)
    weights = train(weights, X[order], y[order], eta=0.01)
    if n_passes in (1, 10, 30, 100, 300):
        _, f = forward(weights, X[held])
        loss = -np.log(f[np.arange(len(held)), y[held]]).mean()
        print(f"after pass {n_passes:3}, the held-out log-loss is {about(loss, '.2f')}")

# %% [markdown]
# It learns. Here are its answers for the three held-out flowers that it is least sure of, and the
# one that it is most sure of. A bare label would have hidden the difference between them.

# %%
picked = f.max(axis=1).argsort()[[0, 1, 2, -1]]
truth = pd.Index(iris.target_names[y[held[picked]]], name="true species")
table(pd.DataFrame(f[picked], index=truth, columns=iris.target_names), spec=".2f")

# %% [markdown]
# From the same start and on the same flowers, the package's compiled loop takes the same steps as
# yours. It does the work from here on.

# %%
order = rng.choice(taught, size=1000)
ours = train(start, X[order], y[order], eta=0.01)
theirs = study.package_weights(start, X[order], y[order], eta=0.01)
for mine, packages in zip(ours, theirs, strict=True):
    assert np.allclose(mine, packages, rtol=0, atol=1e-8)

# %% [markdown]
# ## A table is not a stream
#
# The paper's theory assumes that every sample is new. Ours come round again, and so the rule learns
# the probabilities *of the table*, in which each flower has one species for certain. Those are all
# 0 or 1, which is the case of Remark 2 in notebook 05: the weights keep growing, and the answers
# grow ever more confident. A wall at 10 is too far out to stop that.
#
# To see it, we use **cross-validation**. Split the flowers into five folds, and predict each fold
# with a network that learned from the other four. Every flower is then held out once. The figure
# runs the paper's whole rule, its Eq. 10, which is the local rule with the wall and the kicks.

# %%
passes = np.unique(np.geomspace(5, 10_000, 25).astype(int))
losses = {
    "Eq. 10 with independent bits": study.losses_by_pass("bits", passes, seed),
    "Eq. 10 with softmax": study.losses_by_pass("softmax", passes, seed),
}
P = study.held_out(GBPNClassifier(random_state=seed), seed)
show(
    draw.overfitting(passes, losses, defaults=study.log_loss(P, y)),
    "gbpn1999_iris_passes",
    "Log-loss as the same flowers come round again and again. On the flowers that it learns "
    "from, it keeps falling. On held-out flowers it turns and rises, as the network becomes "
    "sure of answers that are wrong. The step is 0.01, and its wandering makes the curves jagged.",
)

# %% [markdown]
# One cure is to stop in time. The dashed line shows another, which needs no watching. The defaults
# of `GBPNClassifier` use softmax and more hidden units, and add three things to the paper's rule:
#
# - **Weight decay** shrinks each weight by a small fraction at every step. Unlike the wall, it
#   pulls at any size, so a weight stays large only while the data keeps pushing it. The fraction is
#   set by how overconfident the network is on rows held out for the purpose.
# - **Averaging** predicts with the mean of the weights over many steps, which removes their
#   wandering.
# - **Scaling** centres each input and divides it by its spread, so that one step size suits
#   centimetres and kilometres alike.
#
# The [manual](../docs/gbpn.md) has the details. `P` now holds the defaults' held-out probabilities.
#
# ## Declining to decide
#
# The paper's introduction gives the reason to want probabilities: when no diagnosis is likely
# enough, order another test. How likely is enough? Suppose that a wrong answer costs 1, and that
# asking a botanist, who is always right, costs 0.1. If we answer with our likeliest species, whose
# probability is $P$, we expect to pay $1 - P$. So we should answer only if $1 - P$ is at most 0.1,
# which makes the threshold 0.9. The argument is sound only if the probabilities are honest.

# %%
wrong = P.argmax(axis=1) != y
declined = P.max(axis=1) < threshold
for name, group in {"answered": ~declined, "declined": declined}.items():
    share, errors = about(group.mean(), ".0%"), about(wrong[group].mean(), ".1%")
    print(f"{name}: {share} of the flowers, and the likeliest species is wrong for {errors}")

# %% [markdown]
# The mistakes gather in the small group that we decline. With two measurements at a time, we can
# see where that group lies.

# %% tags=["cover"]
show(
    draw.regions(threshold, seed),
    "gbpn1999_iris_regions",
    "The species that the network picks from two measurements, left white where none reaches "
    "the threshold. Sepals alone leave a wide zone of doubt, and petals a narrow one.",
)

# %% [markdown]
# ## Explore
#
# Raise the threshold, and watch the white zone widen while the errors in the title fall. In a
# running notebook you can also choose the two measurements.

# %%
iris_explorer(seed)

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (on paper).** The paper stresses that the classes need not be written as unit
# vectors. Give each class any vector $y$ as its code, with an output $z_k$ for each entry, and let
# $P(y \mid x)$ be proportional to $e^{y \cdot z}$. Find $\delta_k$. Which codes give the single
# node of notebook 05?
#
# <details><summary>Solution</summary>
#
# With $y'$ running over the codes of all the classes,
# $\ln P = y \cdot z - \ln \sum_{y'} e^{y' \cdot z}$. Differentiating gives
#
# $$\delta_k = y_k - \sum_{y'} P(y' \mid x) \, y'_k,$$
#
# which is the code that came, less the code that was expected. For unit vectors the sum is $f_k$,
# and we have softmax again.
#
# For two classes with the one-entry codes 0 and 1, $P(1 \mid x) = e^z / (1 + e^z) = s(z)$ and
# $\delta = y - s(z)$, which is the single node. Short codes let many classes share a few outputs.
# The package takes them as `codes`.
#
# </details>

# %% [markdown]
# **Exercise 2.** Add weight decay to your own loop: subtract $0.01 \, \eta \, w$ from each weight
# at every step. Carry on from `weights` for 100 more passes, with and without it. What happens to
# the size of the weights, and to the network's confidence?
#
# <details><summary>Solution</summary>
#
# The new term is the gradient of $-0.005 \, w^2$, the logarithm of a Gaussian prior that prefers
# small weights. Without it the weights go on growing. With it they shrink until the data's push
# balances the pull, and the probabilities move away from 0 and 1. Too much decay makes a network
# timid, just as too little makes it rash, which is why the package tunes it.
#
# ```python
# rows = np.random.default_rng(seed).choice(taught, size=10_000)
# size, confidence = {}, {}
# for decay in (0, 0.01):
#     trial = weights
#     for x, species in zip(X[rows], y[rows]):
#         slopes = gradient(trial, x, species)
#         trial = [w + 0.01 * (slope - decay * w) for w, slope in zip(trial, slopes)]
#     size[decay] = sum((w**2).sum() for w in trial)
#     confidence[decay] = forward(trial, X[held])[1].max(axis=1).mean()
# print(size, confidence)
# assert size[0.01] < sum((w**2).sum() for w in weights) < size[0]
# assert confidence[0.01] < confidence[0]
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** Invent 1,000 absurd flowers, with each measurement anywhere from 0 to 30 cm. What
# share of them do you expect `GBPNClassifier` to decline? Try it.
#
# <details><summary>Solution</summary>
#
# It answers most of them with confidence. $P(y \mid x)$ says which species is likeliest *given*
# such a flower, and the three probabilities must sum to one. It has no way to say that the flower
# itself is unlikely. That takes the density of $x$, which is the subject of the other notebooks.
#
# ```python
# absurd = np.random.default_rng(seed).uniform(0, 30, size=(1000, 4))
# model = GBPNClassifier(random_state=seed).fit(X, y)
# share_declined = np.mean(model.predict_proba(absurd).max(axis=1) < 0.9)
# print(share_declined)
# assert share_declined < 0.3
# ```
#
# </details>

# %% [markdown]
# ## The audit
#
# One split of 150 flowers proves little, so we repeat the cross-validation with new splits and new
# starting weights. The audit takes about 20 seconds on two cores. We set the thresholds after
# trials on other splits. New splits are not new flowers, though, so they guard only against a lucky
# split.
#
# ### Beside tuned rivals
#
# Each method may tune one setting, by a further cross-validation inside the training folds. The
# paper's rule, Eq. 10, gets eight logistic units, the raw centimetres and 100,000 updates. It tunes
# its step size, and so also how far along the curves above it gets. Three rivals get scaled inputs,
# and tune how strongly they are held back from overfitting. The GBPN's defaults set their own
# decay, and the linear discriminant, which is Fisher's method for this data, has nothing to tune.
#
# *Confidence* is the mean probability stated for the likeliest species. For an honest model it is
# close to the accuracy.

# %%
PAPER = "Thathachar and Arvind 1999"
repeats = over_seeds(study.all_held_out, audit_seeds(seed, n_repeats))
held_out = {name: np.array([repeat[name] for repeat in repeats]) for name in repeats[0]}
scores = {name: pd.DataFrame([study.scores(p, y) for p in each]) for name, each in held_out.items()}
summary = pd.DataFrame({name: each.mean() for name, each in scores.items()}).T
summary["its deviation over splits"] = [each["log-loss"].std(ddof=0) for each in scores.values()]
table(summary, spec=".3f")

# %% [markdown]
# One flower is 0.007 of accuracy, so the accuracies differ by a few flowers at most. Log-loss tells
# more. The discriminants lead, because their assumption of Gaussian classes suits these flowers.
# The defaults keep up with the other general-purpose models. The paper's rule is a little behind
# them, with either probability generating function. With a tuned step it is no longer overconfident
# on average: the poor log-loss in the lesson came from our step of 0.01, and from letting it run
# on.
#
# We cannot check the paper's own result, since both it and its version of the problem are lost. We
# can ask whether the rule, with the independent bits that the paper's simulations use, is accurate
# on the full problem.

# %%
as_printed = Claim(
    "The GBPN classifies Iris accurately",
    source=f"{PAPER}, abstract",
    statistic="held-out accuracy of Eq. 10 with independent bits",
    at_least=0.95,
    untestable="our copy has lost the simplified problem and its results",
    unit="splits",
)
accurate = as_printed.with_change(
    "all 150 flowers, and our own constants", scores["Eq. 10, bits"]["accuracy"]
)
accurate

# %% [markdown]
# ### Does 90% mean 90%?
#
# Sort the held-out answers of one split into doubtful ones (below 0.8), likely ones, and sure ones
# (0.98 or more), and count how many in each group were right. A model whose points lie on the
# diagonal is called *calibrated*.

# %%
shown = ["GBPN, defaults", "Eq. 10, bits", "scikit-learn's MLP"]
show(
    draw.calibration({name: held_out[name][0] for name in shown}),
    "gbpn1999_iris_calibration",
    "Calibration on the first split. Each label counts the right answers in a group, and each "
    "bar is a 90% interval. The doubtful groups hold so few flowers that only a gross "
    "departure from the diagonal could show.",
)

# %% [markdown]
# ### Is it worth declining?
#
# Declining asks less than calibration does. It needs only that the mistakes be among the least
# confident answers.

# %%
show(
    draw.declining_curves({name: held_out[name] for name in shown}),
    "gbpn1999_iris_declining",
    "Errors among the answered flowers as the threshold rises, over all the splits. "
    "For each model, declining a tenth of the flowers removes most of the errors.",
)


def errors_left(name):
    rates = [[study.declining(p, y, at)[1] for at in (0, threshold)] for p in held_out[name]]
    return [after / before for before, after in rates]


declines = Claim(
    "The probabilities tell which decisions are better not made",
    source=f"{PAPER}, Section I",
    statistic=f"error rate on Iris when declining below {threshold:g}, over the usual rate",
    values=errors_left("Eq. 10, bits"),
    at_most=0.5,
    unit="splits",
)
declines_by_default = declines.with_change(
    "the package's defaults: softmax, weight decay, averaging and scaling",
    errors_left("GBPN, defaults"),
)
declines

# %% [markdown]
# With the paper's rule, declining halves the errors on most splits, but not on enough of them for a
# verdict: with four or five mistakes in a split, one or two confident ones decide it. With the
# defaults, it does so on every split.
#
# ### All the verdicts

# %%
closing_table(as_printed, accurate, declines, declines_by_default)

# %% [markdown]
# ## What we found
#
# - With more classes the rule is the same, and so is its error: what happened, less what was
#   expected.
# - On a small table the paper's rule is accurate, but it grows overconfident unless it is stopped
#   in time or its weights decay.
# - With the defaults, the probabilities are about as good as those of tuned general-purpose models,
#   and most mistakes are among the few flowers that the network is unsure of. On this small, nearly
#   Gaussian data, discriminant analysis does better still.
# - A class probability cannot say that a flower is unlike any seen before. That takes a density.

# %% [markdown] tags=["navigation"]
# ---
# [← Previous: 05 gbpn mixtures](05_gbpn_mixtures.ipynb) ·
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual) ·
# [Next: 07 cysteines →](07_cysteines.ipynb)
