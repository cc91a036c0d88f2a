# %% [markdown]
# # Cysteine bonds: densities in 300 dimensions
#
# **Does the Parzen neural network (PNN) work on real data?** Slide 18 of Trentin's 2006 talk says
# that it tells bonded cysteines from free ones 81.16% of the time, ahead of an ordinary MLP
# (80.25%) and of the Parzen window that it learns from (76.11%). We repeat the experiment,
# and then aim for the 88% that the slide calls the state of the art.
#
# The data is from Martelli, Fariselli, Malaguti and Casadio (Protein Science 11, 2002). It is
# downloaded on first use, or read from the archive or folder that `CYSTEINE_DATA` names.

# %% tags=["parameters"]
seed = 0
n_chains = 969  # small: 60
n_folds = 20  # small: 4

# %%
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

from neuraldensity import DensityClassifier, ParzenNeuralNetwork, ParzenWindow
from neuraldensity.companion.claims import Claim
from neuraldensity.companion.lessons.cysteines import study
from neuraldensity.companion.lessons.cysteines.dataset import load_cysteines
from neuraldensity.companion.lessons.cysteines.figures import accuracy_chart, class_difference
from neuraldensity.companion.style import about, show, source, table
from neuraldensity.estimators.density_classifier import log_posteriors

data = study.subset(load_cysteines(), n_chains, n_folds)
print(f"{len(set(data.chain))} chains, {len(data.bonded)} cysteines, {data.bonded.sum()} bonded")

# %% [markdown]
# ## The task
#
# A protein is a chain of amino acids, of 20 kinds. Two of one kind, cysteine (C), can bond and pin
# the folded chain together. We are to say whether a given cysteine is bonded, from the 15 positions
# around it. Each position is described by how often each amino acid stands there in related
# proteins, so a pattern has 15 × 20 = 300 numbers. The classes differ a little almost everywhere:

# %%
show(class_difference(data), "cysteines_patterns", "How bonded cysteines differ from free ones")

# %% [markdown]
# The slide has 967 sequences and this set 969 chains, with the same windows and number of folds. It
# is probably the same set, but we could not confirm that.
#
# ## From densities to a decision
#
# Estimate one density from the bonded patterns and one from the free ones. At a new pattern,
# multiply each by its class's share of the data, and choose the larger. That is Bayes' rule,
# $P(c \mid x) \propto P(c) \, p(x \mid c)$. In 300 dimensions the densities are too small for
# floating point, so `DensityClassifier` works with logarithms:

# %%
source(log_posteriors)

# %% [markdown]
# ## The slide's table
#
# Each of the 20 folds is predicted by a model trained on the other 19. Its settings are chosen by
# a second cross-validation that uses training folds only. The slide gives no settings, so the
# candidates are ours.
#
# The PNN needs one change to run at all. Its targets span many orders of magnitude here, so beyond
# ten variables `ParzenNeuralNetwork` learns their logarithms.


# %%
def pnn(h):
    return ParzenNeuralNetwork(hidden=2, bandwidth=h, random_state=seed)


def mlp(decay):
    return MLPClassifier(32, alpha=decay, learning_rate_init=0.003, max_iter=30, random_state=seed)


candidates = {
    "Parzen": {h: DensityClassifier(ParzenWindow(h)) for h in (0.45, 0.55, 0.65)},
    "MLP": {decay: mlp(decay) for decay in (0.3, 1.0, 3.0)},
    "PNN": {h: DensityClassifier(pnn(h)) for h in (0.55, 2.0)},
}

# %%
results = {"always free": np.full(len(data.bonded), -1.0)}
results |= {name: study.nested_scores(each, data).test for name, each in candidates.items()}
table(study.accuracies(results, data), spec=".1f")

# %% [markdown]
# The standard errors are a point or more, because the cysteines of a chain tend to be right or
# wrong together. We count a figure as reproduced if ours is at most two of them below it.

# %%
slides = {"Parzen": 76.11, "MLP": 80.25, "PNN": 81.16}


def reaches(method, figure, statement, change=""):
    return Claim(
        statement,
        source="Trentin 2006, slide 18",
        statistic=f"standard errors above {figure}%",
        values=study.errors_above(figure, results[method], data),
        at_least=-2,
        change=change,
    )


reaches("Parzen", slides["Parzen"], "The Parzen window classifies 76.11% of cysteines correctly")

# %%
reaches("MLP", slides["MLP"], "An MLP classifies 80.25% of cysteines correctly")

# %%
reaches("PNN", slides["PNN"], "The PNN, on the patterns as they are, classifies 81.16% correctly")

# %% [markdown]
# ## Repairing the PNN
#
# The PNN does no better than always answering "free". Each network is trained on its own class
# alone, and mostly learns how typical a pattern is of proteins in general. The class lies in a
# small difference between two such networks, and their errors swamp it. Two changes bring it out.
#
# **Put the patterns on a sphere.** A Gaussian window depends on
# $\lVert x - x_i \rVert^2 = \lVert x \rVert^2 + \lVert x_i \rVert^2 - 2 \, x \cdot x_i$. If all
# patterns have length one, only the last term varies. With a broad window the log-target is then
# nearly linear in $x$, which a small network can learn, and carry over to the other class's region.
# Evening out the variance first keeps a few loud directions from drowning the rest. No labels are
# used.

# %%
source(study.Sphere.fit, study.Sphere.transform)

# %% [markdown]
# **Fit the threshold.** A broad window flattens both densities, until their ratio is too weak to
# outvote the classes' shares. It still ranks the patterns well. So in place of the shares we use a
# threshold fitted to held-out scores from the training folds.
#
# For a fair comparison, the Parzen window, the MLP and a plain linear classifier get the same help.


# %%
def on_sphere(model):
    return make_pipeline(study.Sphere(), model)


def bayes(density):
    return on_sphere(DensityClassifier(density, priors=(1, 1)))


candidates = {
    "Parzen, sphere": {h: bayes(ParzenWindow(h)) for h in (0.4, 0.7)},
    "MLP, sphere": {decay: on_sphere(mlp(decay)) for decay in (0.03, 0.3)},
    "linear, sphere": {c: on_sphere(LogisticRegression(C=c)) for c in (0.3, 3.0)},
    "PNN, sphere": {h: bayes(pnn(h)) for h in (0.7, 1.4)},
}
scores = {name: study.nested_scores(each, data, by_rank=True) for name, each in candidates.items()}
results |= {name: study.second_stage(each, data) for name, each in scores.items()}
table(study.accuracies({name: results[name] for name in scores}, data), spec=".1f")

# %%
repair = "log targets, patterns whitened and scaled to length one, and a fitted threshold"
reaches("PNN, sphere", slides["PNN"], "The PNN classifies 81.16% of cysteines correctly", repair)

# %% [markdown]
# ## Do the differences mean anything?
#
# Two methods are tested on the same cysteines, so their difference is known better than either
# accuracy. A lead of less than two standard errors could well be chance.

# %%
rivals = ["Parzen", "MLP", "Parzen, sphere", "MLP, sphere", "linear, sphere"]
pairs = [("MLP", "Parzen"), *(("PNN, sphere", rival) for rival in rivals)]
table(study.differences(pairs, results, data), spec=".1f")


# %%
def leads(rival, statement):
    return Claim(
        statement,
        source="Trentin 2006, slide 18",
        statistic="the repaired PNN's lead in accuracy, in standard errors",
        values=np.divide(*study.lead(results["PNN, sphere"], results[rival], data)),
        at_least=2,
        change=repair,
    )


leads("Parzen", "The PNN beats the slide's Parzen window on cysteines")

# %%
leads("Parzen, sphere", "The PNN beats a Parzen window that gets the same inputs and threshold")

# %%
leads("MLP, sphere", "The PNN beats an MLP that gets the same inputs and threshold")

# %% [markdown]
# ## Towards 88%: ask the rest of the chain
#
# So far each cysteine was judged alone. But few chains mix bonded cysteines with free ones:

# %%
mixed = set(data.chain[data.bonded]) & set(data.chain[~data.bonded])
print(f"{len(mixed)} of {len(set(data.chain))} chains have both")

# %% [markdown]
# So the other cysteines' scores are evidence too. And a bond joins two cysteines, so a chain with
# an odd number must leave one free. A logistic regression weighs these clues. Like the threshold,
# it learns from the training folds, and it sees no label of a test chain.

# %%
source(study.with_chain_mean, study.with_pairing)

# %%
stages = {"PNN + chain mean": study.with_chain_mean, "PNN + pairing": study.with_pairing}
results |= {name: study.second_stage(scores["PNN, sphere"], data, f) for name, f in stages.items()}
table(study.accuracies({name: results[name] for name in stages}, data), spec=".1f")

# %%
reaches(
    "PNN + pairing",
    88,
    "The state of the art on cysteines, about 88%, is within reach",
    "the repaired PNN's scores are pooled over each chain, with the parity of its cysteines",
)

# %%
show(
    accuracy_chart(
        study.accuracies(results, data),
        slides | {"PNN, sphere": slides["PNN"], "PNN + pairing": 88},
    ),
    "trentin2006_slide18_cysteines",
    "Trentin (2006), slide 18: accuracy on cysteine bonds, measured and as reported",
)

# %% [markdown]
# One caution. Settings were chosen inside training folds, but the *ideas* (the sphere, the
# threshold, the clues from the chain) were picked by their accuracy on folds 0 to 9. Here is the
# accuracy on the other ten folds alone:

# %%
for name in ("PNN, sphere", "PNN + pairing"):
    later = study.correct(results[name], data)[data.fold >= n_folds // 2]
    print(f"{name}: {about(later.mean(), '.1f')}%")

# %% [markdown]
# ## What we found
#
# - The slide's figures for the Parzen window and the MLP come out as reported.
# - The PNN's does not, on the patterns as they are. With the patterns on a sphere and a fitted
#   threshold it does.
# - The credit belongs to those changes and not to the network: with them a Parzen window does a
#   little better, and even a linear classifier comes within a point.
# - The PNN's lead over the MLP on the slide, 0.9 points, is about one standard error here.
# - The rest of the chain is worth more than any choice of classifier, and brings the accuracy to
#   the state of the art of 2006.
#
# ## Things to try
#
# 1. Score `scores["PNN, sphere"].test` directly, with no fitted threshold. How much is lost?
# 2. Pass `scores["linear, sphere"]` to `second_stage` with `with_pairing`. Is the PNN needed?
# 3. Keep only the middle 5 positions, with `data._replace(patterns=data.patterns[:, 100:200])`.
#
# Next: [why a network's output has to be a density](08_hybrid_hmm.ipynb).
