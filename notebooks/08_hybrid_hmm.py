# %% [markdown]
# # Why an output must be a density: the hybrid ANN/HMM
#
# Trentin's 2006 slides open with a failure from speech recognition. A neural network is put inside
# a hidden Markov model and trained to make the data as likely as possible, and it finds a way to
# cheat. **What is the cheat, and does holding the network to a unit integral cure it?**
#
# The model, its learning rule (Eqs. 1-3) and the warning are **from the text** of slides 2-4. The
# slides show no experiment, so the data, the network and the optimiser are **chosen** by us.

# %% tags=["parameters"]
seed = 0
n_seeds = 10  # small: 2
length = 1500  # small: 300
steps = 800  # small: 100

# %%
import numpy as np
import pandas as pd
from scipy import stats

from neuraldensity import mlp
from neuraldensity.companion.claims import Claim, over_seeds
from neuraldensity.companion.lessons.hmm import figures as draw
from neuraldensity.companion.lessons.hmm import model as hmm
from neuraldensity.companion.lessons.hmm import study
from neuraldensity.companion.style import show, source, table

# %% [markdown]
# ## A sequence with hidden states
#
# A machine is in one of three states, and nine times in ten it stays there for the next step. We
# never see the state. We see one number a step, drawn from that state's *emission* density. The
# densities are skewed and overlap, so one number says little, but a run of them says a lot.

# %%
states, sequence = study.simulate(length, np.random.default_rng(seed))
fig = draw.sequence_and_sources(states[:200], sequence[:200])
show(fig, "trentin2006_hmm_sequence", "The start of a sequence, and the three emission densities")

# %% [markdown]
# The task is to recover the colours from the heights alone. Viterbi's algorithm finds the likeliest
# run of states, once it has the emission densities. Every model here is told how the states switch,
# and must learn the emissions from a sequence with no colours.
#
# ## The hybrid and its learning rule
#
# The usual model takes each emission to be Gaussian. The hybrid uses a network with one output for
# each state: output $i$ at observation $t$ is the emission $b_{i,t}$. It can take any shape.
#
# The likelihood $L$ sums over every possible run of states. The forward-backward algorithm does
# that cheaply, with $\alpha_{i,t}$ for the past and $\beta_{i,t}$ for the future, and Eqs. 1-3
# climb its gradient:
#
# $$\Delta w = \eta \frac{\partial L}{\partial w}
# = \eta \sum_{i,t} \frac{\beta_{i,t}\, \alpha_{i,t}}{b_{i,t}} \frac{\partial b_{i,t}}{\partial w}$$
#
# That is plain backpropagation, with $\beta \alpha / b$ as the error at each output.

# %%
source(hmm.likelihood_gradient)

# %% [markdown]
# We climb $\ln L$, whose gradient points the same way and does not underflow, and use Adam's step
# sizes in place of one $\eta$.
#
# Now look at that error: it is never negative. **The rule asks every output to rise, everywhere.**
# A Gaussian cannot oblige, because its area is fixed, but nothing stops a network. The cure is the
# one from [notebook 04](04_soft_constrained_mlp.ipynb): integrate each output, and penalise the
# distance from one.

# %%
source(hmm.mass_gradient)

# %% [markdown]
# ## The divergence problem
#
# We fit a Gaussian HMM, and teach a network of 12 hidden units to imitate its emissions. From that
# sensible start we train twice, without the penalty and with it.

# %%
trials = over_seeds(study.trial, range(seed, seed + n_seeds), length=length, steps=steps)
first = trials[0]
true_level = hmm.forward_backward(study.CHAIN, study.true_emissions(sequence))[0] / length
fig = draw.training_curves(first.trainings, true_level)
show(
    fig,
    "trentin2006_hmm_divergence",
    "Without the constraint, likelihood and integrals climb together",
)

# %% [markdown]
# The unconstrained network soon explains the data far "better" than the model that made it. Here is
# how:

# %%
panels = {name: mlp.predict(each.network, draw.GRID) for name, each in first.trainings.items()}
panels["Gaussian HMM"] = stats.norm.pdf(draw.GRID, *first.gaussians)
show(
    draw.emissions(panels), "trentin2006_hmm_emissions", "The learned emissions over the true ones"
)

# %%
Claim(
    "Maximum likelihood drives an unconstrained network to outputs that are no densities",
    source="Trentin 2006, slide 4",
    statistic="the smallest integral of an output after training",
    values=[each.trainings["unconstrained network"].masses[-1].min() for each in trials],
    at_least=10,
)

# %% [markdown]
# ## Does it matter for decoding?
#
# Each model now decodes a new sequence. Guessing gets a third of the states right, and the true
# model shows the best that can be hoped for. A learner cannot know which state we call the first,
# so each gets the numbering that suits it best.

# %%
accuracy = pd.DataFrame([each.accuracy for each in trials])
summary = accuracy.agg(["mean", "min", "max"]).T
table(summary.set_axis(["states decoded rightly", "worst seed", "best seed"], axis=1), spec=".1%")

# %%
masses = np.array([each.trainings["constrained network"].masses[-1] for each in trials])
assert abs(masses - 1).max() < 0.1
Claim(
    "A network held to be a density makes the hybrid work",
    source="Trentin 2006, slide 4",
    statistic="its decoding accuracy, less the Gaussian HMM's",
    values=accuracy["constrained network"] - accuracy["Gaussian HMM"],
    at_least=0,
    change="the slides name no constraint; we use the 2016 paper's penalty on the integral",
)

# %% [markdown]
# ## What we found
#
# - Left free, the network raises all its outputs to one flat ceiling. The likelihood soars, the
#   states become indistinguishable, and decoding falls to guessing.
# - With the integrals held near one, raising an output in one place means lowering it in another.
#   The network then learns the skew that a Gaussian cannot, and decodes nearly as well as the true
#   model.
#
# This is why the slides go on to ask for networks that estimate densities.
#
# Things to try:
#
# 1. Call `study.train(first.trainings["constrained network"].network, sequence, 0.3, steps)`, with
#    a far softer penalty than our 20. Where do the integrals settle?
# 2. Set `length = 200`. Does the network still beat the Gaussians?
#
# Next: [09, beyond the papers](09_beyond_the_papers.ipynb).
