# %% [markdown]
# # The GBPN on Iris: knowing when not to answer
#
# Fisher's Iris data has four measurements of 150 flowers, 50 from each of three species. One
# species is easy to tell apart, and the other two overlap. **Are the GBPN's probabilities good
# enough to tell us which of its answers to distrust?**
#
# The paper ends with Iris, but our copy breaks off two lines into that study. **From the text** we
# have only the three classes, the four features, the words "a simplified version", and the
# abstract's promise of accuracy. Everything else here is **chosen** by us: this is a study in the
# paper's spirit, and no replication. The rule itself is **derived** in
# [notebook 05](05_gbpn_mixtures.ipynb).

# %% tags=["parameters"]
seed = 0
n_repeats = 5  # small: 1
threshold = 0.9

# %%
import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from neuraldensity import GBPNClassifier
from neuraldensity.companion.claims import Claim, over_seeds
from neuraldensity.companion.lessons.gbpn import figures as draw
from neuraldensity.companion.lessons.gbpn import study
from neuraldensity.companion.lessons.gbpn.explorers import iris_explorer
from neuraldensity.companion.style import show, source, table
from neuraldensity.papers import boltzmann

PAPER = "Thathachar and Arvind 1999"
iris = load_iris()
X, y = iris.data, iris.target

# %% [markdown]
# ## Three flowers
#
# Hold three flowers back, learn from the other 147, and ask about them.

# %%
asked = [0, 70, 100]
model = GBPNClassifier(random_state=seed).fit(np.delete(X, asked, axis=0), np.delete(y, asked))
answers = pd.DataFrame(model.predict_proba(X[asked]), columns=iris.target_names)
table(answers.set_index(pd.Index(iris.target_names[y[asked]], name="true species")), spec=".2f")

# %% [markdown]
# The network is sure of two, and rightly. It gets the middle flower wrong, but it also says that it
# is unsure, which a bare label would have hidden.
#
# With three classes the network has three outputs $z$, and $P(\text{class } k)$ is proportional to
# $e^{z_k}$. The error that it learns from is still what happened, less what it expected:

# %%
source(boltzmann.softmax_error)

# %% [markdown]
# ## Beside tuned rivals
#
# We split the flowers into five folds, predict each fold from the other four, and repeat that with
# new splits. Three rivals choose their settings by a further split inside the training folds. The
# linear discriminant, Fisher's own method for this data, has nothing to choose.
#
# There are two GBPNs. The *bare rule* is Eq. 10 on the raw centimetres, with eight logistic units
# and one independent bit for each species. The *defaults* add what we found a practical classifier
# needs: scaled inputs, rectifying units, weight decay, and weights averaged over time.
#
# Log-loss is the mean of $-\ln P$(true species). It is the measure $G$ plus a constant, and it
# punishes confident mistakes. Calibration error is the mean gap between a stated probability and
# how often such statements came true. For both, lower is better.

# %%
repeats = over_seeds(study.iris_probabilities, range(seed, seed + n_repeats))
held_out = {name: np.array([repeat[name] for repeat in repeats]) for name in repeats[0]}
scores = {name: pd.DataFrame([study.scores(p, y) for p in each]) for name, each in held_out.items()}
summary = pd.DataFrame({name: each.mean() for name, each in scores.items()}).T
summary.insert(2, "its range over splits", [np.ptp(each["log-loss"]) for each in scores.values()])
table(summary, spec=".3f")

# %%
Claim(
    "The GBPN classifies Iris accurately",
    source=f"{PAPER}, abstract",
    statistic="held-out accuracy of the bare rule",
    values=scores["GBPN, bare rule"]["accuracy"],
    at_least=0.95,
    change="all 150 flowers and our own constants, since the paper's simplified version is unknown",
    unit="splits",
)

# %% [markdown]
# One flower is 0.007 of accuracy, so the accuracies differ by a few flowers at most. Log-loss tells
# more. The default GBPN keeps up with the tuned models, and the discriminants lead: their
# assumption of Gaussian classes suits these flowers. The bare rule trails. It was made for a stream
# of fresh samples, and here it meets each flower some 800 times, and grows too sure of them.
#
# ## Does 80% mean 80%?
#
# Group the held-out statements by their probability, and count how many came true. The middle
# groups hold only a handful of different flowers, so expect them to wobble.

# %%
shown = {name: held_out[name] for name in ["GBPN, defaults", "GBPN, bare rule", "MLP, tuned"]}
show(draw.calibration(shown, y), "gbpn1999_iris_calibration", "Calibration on held-out flowers")

# %% [markdown]
# ## Declining to decide
#
# The paper's introduction gives the reason to want probabilities: when no diagnosis is likely
# enough, order another test. So let the classifier decline whenever its best probability is below a
# threshold. In two features at a time we can see where that happens.

# %%
caption = f"Decision regions, left white where no species reaches {threshold:g}"
show(draw.iris_regions(threshold, seed), "gbpn1999_iris_regions", caption)

# %% [markdown]
# White means declined. Sepals alone leave a wide doubtful zone, and petals a thin one. Far from any
# flower the colours are mere extrapolation: a class probability cannot say "I have never seen
# anything like this". That takes a density, as in the other notebooks.
#
# With all four features, raising the threshold trades answers for accuracy:

# %%
caption = "Errors against the share of flowers declined"
show(draw.declining_curves(shown, y), "gbpn1999_iris_declining", caption)

# %%
trade = {t: study.declining(held_out["GBPN, defaults"], y, t) for t in (0.0, 0.7, threshold)}
trade = pd.DataFrame(trade, index=["declined", "errors among the rest"]).T
table(trade.rename(index="{:g}".format).rename_axis("threshold"), spec=".1%")

# %%
errors = np.array(
    [[study.declining(p, y, t)[1] for t in (0, threshold)] for p in held_out["GBPN, defaults"]]
)
Claim(
    "The probabilities tell which decisions are better not made",
    source=f"{PAPER}, Section I",
    statistic=f"error rate when declining below {threshold:g}, over the usual rate",
    values=errors[:, 1] / errors[:, 0],
    at_most=0.5,
    change="our defaults, since the bare rule grows overconfident on so few flowers",
    unit="splits",
)

# %% [markdown]
# ## Explore
#
# Choose two features, and move the threshold.

# %%
iris_explorer(seed)

# %% [markdown]
# ## What we found
#
# - With no tuning, the GBPN's probabilities are about as good as those of tuned general-purpose
#   models. On this small, nearly Gaussian data, discriminant analysis does better than all of them.
# - The bare rule is as accurate, but overconfident: a small table needs weight decay.
# - The default probabilities are useful: most mistakes are among the few flowers that it is unsure
#   of.
#
# Things to try:
#
# 1. Which two features decline the fewest flowers at 0.9?
# 2. Give the first model `hidden_layer_sizes=()`. Does Iris need a hidden layer?
# 3. Feed it shuffled flowers one at a time with `partial_fit(X[[i]], y[[i]], classes=[0, 1, 2])`.
#    How many does it need?
#
# Next: [07, classifying with densities](07_cysteines.ipynb).
