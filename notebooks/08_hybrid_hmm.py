# %% [markdown]
# # Why an output must be a density: the hybrid ANN/HMM
#
# Trentin's 2006 slides open with a failure. An artificial neural network (ANN) is put inside a
# hidden Markov model (HMM), the classical model of speech, and is trained to make the data as
# likely as possible. It finds a way to cheat. **What is the cheat, and does holding the network to
# a unit integral cure it?** That failure is the reason for both of Trentin's methods.
#
# You will derive the model's likelihood and its gradient, write the training loop, watch it go
# wrong, and mend it. We use the network of [notebook 03](03_parzen_neural_network.ipynb) and the
# penalty of [notebook 04](04_soft_constrained_mlp.ipynb), and assume nothing about HMMs.
# [One page](../docs/notation.md) lists the symbols.
#
# The model, its learning rule (Eqs. 1-3) and the warning are **from the text** of slides 2-4. The
# slides report no experiment, so the data, the network and its constants are **chosen** by us.

# %% tags=["parameters"]
seed = 0
n_seeds = 10  # small: 2
length = 1500  # small: 300
steps = 2000  # small: 100
rho = 3.0

# %%
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit as logistic

from neuraldensity import mlp
from neuraldensity.companion.claims import OURS, Claim, audit_seeds, over_seeds
from neuraldensity.companion.lessons.hmm import figures, study
from neuraldensity.companion.lessons.hmm.explorers import training_explorer
from neuraldensity.companion.style import show, table
from neuraldensity.companion.verdicts import closing_table

# %% [markdown]
# ## A sequence with hidden states
#
# A machine is in one of $N = 3$ states. At each step it moves from state $k'$ to state $k$ with
# probability $A_{k'k}$. Ours stays where it is nine times in ten, and starts in each state with
# probability $1/N$. We never see the state. At step $t$ we see one number, $x_t$, drawn from the
# state's own density, which is called its *emission*. In speech, the states would be sounds and
# $x_t$ a slice of the recording.

# %%
transitions = np.full((3, 3), 0.05) + 0.85 * np.eye(3)
states, sequence = study.simulate(length, np.random.default_rng(seed))
show(
    figures.sequence_and_sources(states[:200], sequence[:200]),
    "trentin2006_hmm_sequence",
    "The start of a sequence, coloured by its hidden state, and the three emission densities. "
    "They are skewed and they overlap, so one number says little, but a run of them says a lot.",
)

# %% [markdown]
# The task is to recover the colours from the heights alone, which is called *decoding*. Every model
# here is told $A$. It must learn the emissions, from a sequence with no colours.
#
# ## How likely is the sequence?
#
# Let $f_k(x)$ be the model's emission for state $k$. A *path* is a state for each of the $T$ steps.
# The chance of taking one path and emitting what we saw is a product, with a move and an emission
# for each step. For three steps, through states 1, 1 and 3, it is
#
# $$\frac{1}{N} \, f_1(x_1) \cdot A_{11} \, f_1(x_2) \cdot A_{13} \, f_3(x_3)$$
#
# We do not know the path, so the *likelihood* $L$ is the sum over all of them. For six steps we can
# simply do that. In the code, `emissions[t, k]` is $f_k(x_t)$.


# %%
def chance_of_path(path, emissions):
    path = np.array(path)
    moves = transitions[path[:-1], path[1:]]
    return moves.prod() * emissions[np.arange(len(path)), path].prod() / 3


true_emissions = study.true_emissions(sequence)
paths = list(product(range(3), repeat=6))
chances = [chance_of_path(path, true_emissions[:6]) for path in paths]
print(f"{len(paths)} paths, ln L = {np.log(sum(chances)):.4f}")

# %% [markdown]
# ## The forward and backward sums
#
# Our sequence has $3^{1500}$ paths, so we need a better way. The machine has no memory: what
# happens after step $t$ depends only on its state at $t$. So cut every path at that step.

# %%
show(
    figures.trellis(),
    "trentin2006_hmm_trellis",
    "A path picks one circle in each column. Any way of reaching the black circle can be joined "
    "to any way of leaving it, so the sum over the paths through it is a product of two sums.",
)

# %% [markdown]
# **Forward.** Let $\alpha_{k,t}$ be the sum over all the beginnings that reach state $k$ at step
# $t$, with their emissions up to and including $x_t$. Each was in some state $k'$ one step earlier,
# then moved, then emitted:
#
# $$\alpha_{k,1} = \frac{1}{N} f_k(x_1), \qquad
# \alpha_{k,t} = f_k(x_t) \sum_{k'} \alpha_{k',t-1} \, A_{k'k}$$
#
# A path may end in any state, so $L = \sum_k \alpha_{k,T}$, as on slide 3. That takes $N^2$
# products a step.
#
# **Backward.** Let $\beta_{k,t}$ be the sum over all the endings that leave state $k$ at step $t$,
# with their emissions from $x_{t+1}$ onward. Each moves to some state $k'$, emits, and carries on:
#
# $$\beta_{k,T} = 1, \qquad
# \beta_{k,t} = \sum_{k'} A_{kk'} \, f_{k'}(x_{t+1}) \, \beta_{k',t+1}$$
#
# **Together.** The paths through state $k$ at step $t$ add up to $\alpha_{k,t} \, \beta_{k,t}$.
# Every path is in some state at that step, so for any $t$
#
# $$L = \sum_k \alpha_{k,t} \, \beta_{k,t}, \qquad \text{and} \qquad
# \gamma_{k,t} = \frac{\alpha_{k,t} \, \beta_{k,t}}{L}$$
#
# is the probability that the state at step $t$ was $k$, given all that we saw.
#
# There is one snag. A product of 1,500 small numbers is too small for floating point. So at each
# step we divide $\alpha$ by its total. The totals multiply to $L$, so their logarithms add to
# $\ln L$. We rescale $\beta$ too. Neither changes $\gamma$, which we scale to sum to one over the
# states.


# %%
def forward_backward(emissions):
    alpha, beta = np.empty_like(emissions), np.ones_like(emissions)
    totals = np.empty(len(emissions))
    arriving = np.full(3, 1 / 3)
    for t in range(len(emissions)):
        alpha[t] = emissions[t] * arriving
        totals[t] = alpha[t].sum()
        alpha[t] /= totals[t]
        arriving = alpha[t] @ transitions
    for t in reversed(range(len(emissions) - 1)):
        beta[t] = transitions @ (emissions[t + 1] * beta[t + 1]) / totals[t + 1]
    gamma = alpha * beta
    return np.log(totals).sum(), gamma / gamma.sum(axis=1, keepdims=True)


assert np.isclose(forward_backward(true_emissions[:6])[0], np.log(sum(chances)))
true_level = forward_backward(true_emissions)[0] / length
print(f"The true model's ln L per observation: {true_level:.3f}")

# %% [markdown]
# **Decoding** is the forward recursion with a maximum in place of the sum. For each state, keep
# only the best path that reaches it, and note where that came from. At the end, follow the notes
# back. This is Viterbi's algorithm. Adding logarithms takes care of the small numbers.


# %%
def viterbi(emissions):
    with np.errstate(divide="ignore"):  # a true density can be zero
        logs = np.log(emissions)
    best, came_from = logs[0], []
    for log_emission in logs[1:]:
        routes = best[:, None] + np.log(transitions)  # from the row's state to the column's
        came_from.append(routes.argmax(axis=0))
        best = routes.max(axis=0) + log_emission
    path = [best.argmax()]
    for origins in reversed(came_from):
        path.append(origins[path[-1]])
    return np.array(path[::-1])


assert tuple(viterbi(true_emissions[:6])) == paths[np.argmax(chances)]
print(f"The true model decodes {np.mean(viterbi(true_emissions) == states):.0%} of the states")

# %% [markdown]
# ## The hybrid
#
# The usual HMM takes each emission to be a Gaussian, which ours are not. The hybrid uses a network
# with one output for each state, so that an emission can take any shape.

# %%
show(
    figures.hybrid_network(),
    "trentin2006_hmm_network",
    "Our network for the hybrid of Trentin (2006), slide 2. It sees one observation at a time, "
    "and its three outputs serve as the three states' emissions. They share the hidden units.",
)

# %% [markdown]
# Here $s$ is the logistic function, $s(z) = 1 / (1 + e^{-z})$, and the amplitude $\lambda$ is
# learned like the other weights. We write $w$ for any one of them.
#
# From random weights, nothing says which state is which, and training often ends with two states
# mixed up. So we start from a rough guess: a network of $M = 12$ hidden units, fitted to three
# broad bells on the lowest, middle and highest thirds of the data. It uses no colours.


# %%
def network(weights, x):
    u, b, v, c, amplitude = weights
    a = logistic(x * u + b)  # a row for each observation, a column for each hidden unit
    return a, amplitude * logistic(a @ v + c)


guess = study.first_guess(sequence)
start = study.unpack(guess)
assert np.allclose(network(start, sequence)[1], mlp.predict(guess, sequence))


def accuracy(weights):
    return np.mean(viterbi(network(weights, sequence)[1]) == states)


print(f"The first guess decodes {accuracy(start):.0%} of the states")

# %% [markdown]
# ## The learning rule
#
# Eq. 1 of slide 3 climbs the likelihood, with a step size $\eta$:
# $\Delta w = \eta \, \partial L / \partial w$. A weight affects $L$ only through the emissions, so
# we first ask how $L$ depends on one of them, $f_k(x_t)$.
#
# That number is a factor, exactly once, of every path through state $k$ at step $t$, and of no
# other path. Those paths add up to $\alpha_{k,t} \, \beta_{k,t}$. To differentiate a product by one
# of its factors, divide by that factor:
#
# $$\frac{\partial L}{\partial f_k(x_t)} = \frac{\alpha_{k,t} \, \beta_{k,t}}{f_k(x_t)}$$
#
# The chain rule adds up the effects through all the emissions. This is the slide's Eq. 3:
#
# $$\Delta w = \eta \sum_{k} \sum_{t} \frac{\alpha_{k,t} \, \beta_{k,t}}{f_k(x_t)} \,
# \frac{\partial f_k(x_t)}{\partial w}$$
#
# $L$ is too small to compute, so we climb $\ln L / T$ instead. Its gradient is this one divided by
# $L \, T$, and points the same way:
#
# $$\Delta w = \eta \sum_{k} \sum_{t} \frac{\gamma_{k,t}}{T \, f_k(x_t)} \,
# \frac{\partial f_k(x_t)}{\partial w}$$
#
# So each output gets a *push* of $\gamma / (T f)$ at each observation, and what remains is ordinary
# backpropagation, the slide's Eq. 2. Since $s' = s \, (1 - s)$, a push on $f_k$ reaches the net
# input $z_k$, and from there hidden unit $j$, as
#
# $$\delta_k = \text{push}_k \, f_k \left(1 - \frac{f_k}{\lambda}\right), \qquad
# \delta_j = a_j \, (1 - a_j) \sum_k v_{jk} \, \delta_k$$
#
# The slope for a weight is the $\delta$ at its end, times the value at its start: $\delta_k a_j$
# for $v_{jk}$, $\delta_j x$ for $u_j$, and $\delta$ alone for a bias. The amplitude multiplies
# every output, so its slope is $\sum_k \text{push}_k \, f_k / \lambda$.


# %%
def backpropagate(weights, x, push):
    _, _, v, _, amplitude = weights
    a, f = network(weights, x)
    delta_output = push * f * (1 - f / amplitude)
    delta_hidden = a * (1 - a) * (delta_output @ v.T)
    return [  # in the order of the weights, and summed over the observations
        (delta_hidden * x).sum(axis=0),
        delta_hidden.sum(axis=0),
        a.T @ delta_output,
        delta_output.sum(axis=0),
        (push * f).sum() / amplitude,
    ]


def likelihood_slopes(weights, x):
    _, f = network(weights, x)
    _, gamma = forward_backward(f)
    return backpropagate(weights, x, gamma / f / len(x))


# %% [markdown]
# ## The divergence problem
#
# That is the whole method. Train it for 60 steps, and print the likelihood, the accuracy, and the
# area $I_k$ under each output. We take the area over $S = (-3, 7)$, which holds all the data, as a
# weighted sum of the output at 200 fixed points.

# %%
nodes, widths = study.NODES, study.WIDTHS


def integrals(weights):
    return widths @ network(weights, nodes)[1]


def train(slopes, count, eta=0.1):
    weights = start
    for step in range(1, count + 1):
        weights = [w + eta * slope for w, slope in zip(weights, slopes(weights, sequence))]
        if step in (1, 5, 20, count):
            level = forward_backward(network(weights, sequence)[1])[0] / length
            areas = ", ".join(f"{area:.2f}" for area in integrals(weights))
            print(f"{step:2}: ln L/T {level:5.2f}, decodes {accuracy(weights):.0%}, areas {areas}")
    return weights


free = train(likelihood_slopes, 60)

# %% [markdown]
# The likelihood soars, far past that of the model that made the data. Yet the decoding gets worse,
# until it is no better than a guess. The areas give the game away.
#
# Look again at the push, $\gamma / (T f)$. It is never negative. **The rule asks every output to
# rise, everywhere.** A Gaussian cannot oblige, because its area is fixed: to rise in one place it
# must sink in another, and that is what makes maximum likelihood meaningful. Nothing stops a
# network. Multiply its amplitude by ten, and $L$ grows by a factor of $10^T$ with nothing learned.
# Slide 4 calls this the *divergence problem*.
#
# ## The cure
#
# The slides conclude that we need networks whose outputs are densities. They name several remedies
# and use none, so we borrow the one that Trentin published ten years later. Subtract a penalty of
# strength $\rho$ on each area's distance from one, and climb
#
# $$\frac{\ln L}{T} - \frac{\rho}{2} \sum_k (I_k - 1)^2$$
#
# $I_k$ is a weighted sum of outputs, so the penalty is one more push. At each integration point it
# is $-\rho \, (I_k - 1)$ times that point's weight. The data pushes an output up where its state's
# observations are, and the penalty pushes it down everywhere.


# %%
def constrained_slopes(weights, x):
    push = -rho * np.outer(widths, integrals(weights) - 1)
    downward = backpropagate(weights, nodes, push)
    return [up + down for up, down in zip(likelihood_slopes(weights, x), downward)]


held = train(constrained_slopes, 60)

# %% [markdown]
# The areas now settle a little above one, where the two pushes balance; Exercise 1 finds the exact
# place. Learning the shapes takes many more steps, and our loops over $t$ are slow in Python. The
# package has the same steps, compiled. We check that it arrives at the same weights, and let it
# carry on.

# %%
for ours, strength in ((free, 0.0), (held, rho)):
    packaged = study.train(guess, sequence, strength, 60).networks[-1]
    assert all(map(np.allclose, ours, study.unpack(packaged)))

trainings = {
    "unconstrained": study.train(guess, sequence, 0.0, steps),
    "constrained": study.train(guess, sequence, rho, steps),
}
show(
    figures.training_curves(trainings, true_level),
    "trentin2006_hmm_divergence",
    "The divergence problem of Trentin (2006), slide 4. Left free, the likelihood and the three "
    "integrals climb without end. With the penalty they stay near the true model's, and the "
    "three blue lines on the right coincide.",
)

# %% [markdown]
# Here is what each network has learned. For comparison we add the usual HMM, whose Gaussians are
# fitted by Baum and Welch's method: compute $\gamma$, take each state's mean and variance with
# $\gamma$ as the weights, and repeat.

# %% tags=["cover"]
panels = {name: mlp.predict(each.networks[-1], figures.GRID) for name, each in trainings.items()}
panels["Gaussian HMM"] = stats.norm.pdf(figures.GRID, *study.gaussian_hmm(sequence))
show(
    figures.emissions(panels),
    "trentin2006_hmm_emissions",
    "The learned emissions over the true ones; note the scale on the left. There the three "
    "outputs merge at one high ceiling, so they cannot tell the states apart. The constrained "
    "network leans as the truth does, which the Gaussians cannot.",
)

# %% [markdown]
# Watch it happen. With no penalty, step through the training: the outputs swell and merge, and the
# decoded states lose their detail. Then raise $\rho$ and play it again. The vertical scale follows
# the outputs.

# %%
training_explorer(states, sequence)

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (on paper).** Where do the areas settle? Suppose that the network can multiply output
# $k$ by any factor, and leave all else alone. Let $\bar\gamma_k$ be the mean of $\gamma_{k,t}$ over
# the steps. Find the area at which no such factor helps, for $\bar\gamma_k = 1/3$ and $\rho = 3$.
#
# <details><summary>Solution</summary>
#
# Raise the output by a small fraction of itself, everywhere. Per unit of that fraction, $f_k(x_t)$
# changes by $f_k(x_t)$, so $\ln L / T$ changes by
# $\sum_t \gamma_{k,t} / (T f_k(x_t)) \cdot f_k(x_t) = \bar\gamma_k$. The area changes by $I_k$, so
# the penalty changes by $\rho \, (I_k - 1) \, I_k$. They balance when
#
# $$I_k \, (I_k - 1) = \frac{\bar\gamma_k}{\rho}, \qquad
# I_k = \frac{1}{2} + \sqrt{\frac{1}{4} + \frac{\bar\gamma_k}{\rho}}$$
#
# That is 1.10. A soft constraint always leaves the area a little too large, and with $\rho = 0$
# there is no balance at all. It also explains why the constrained likelihood can end above the true
# model's: an area of 1.10 is worth $\ln 1.10 = 0.1$ for each observation.
#
# ```python
# areas = trainings["constrained"].integrals[-1]
# assert np.allclose(areas, 0.5 + np.sqrt(0.25 + 1 / 9), atol=0.03)
# ```
#
# </details>

# %% [markdown]
# **Exercise 2.** Is the amplitude to blame? Freeze it at one, so that no output can exceed one, and
# train with no penalty. Does that cure the problem?
#
# <details><summary>Solution</summary>
#
# No. The likelihood is now bounded, but the network reaches that bound by giving an output of one
# wherever there is data. The areas grow to several times one, and the decoding is lost all the
# same. Bounding the height is no substitute for fixing the area.
#
# ```python
# def frozen_slopes(weights, x):
#     return [*likelihood_slopes(weights, x)[:-1], 0]
#
#
# frozen = train(frozen_slopes, 40, eta=1.0)
# assert integrals(frozen).min() > 2 and accuracy(frozen) < 0.5
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** How much does the sequence help? With the true emissions, decode each observation
# alone, by its highest emission. Then decode by the highest $\gamma$. Compare both with Viterbi.
#
# <details><summary>Solution</summary>
#
# Alone, about a quarter of the observations are misread. The other two methods use the neighbours,
# and make under half as many mistakes. They differ little: Viterbi finds the likeliest whole path,
# and $\gamma$ the likeliest state at each step.
#
# ```python
# alone = np.mean(true_emissions.argmax(axis=1) != states)
# by_gamma = np.mean(forward_backward(true_emissions)[1].argmax(axis=1) != states)
# by_path = np.mean(viterbi(true_emissions) != states)
# print(alone, by_gamma, by_path)
# assert 0.2 < alone < 0.3 and max(by_gamma, by_path) < alone / 2
# ```
#
# </details>

# %% [markdown]
# ## The audit
#
# The audit takes about 8 seconds on two cores. For each of ten new seeds it draws a sequence, and
# trains both networks from the same first guess, for the same number of steps.

# %%
seeds = audit_seeds(seed, n_seeds)
trials = over_seeds(study.trial, seeds, length=length, steps=steps, rho=rho)
diverges = Claim(
    "Maximum likelihood drives an unconstrained network to a degenerate solution",
    source="Trentin 2006, slide 4",
    statistic="the smallest integral of an output after training",
    values=[each.integrals["unconstrained"].min() for each in trials],
    at_least=10,
)
diverges

# %% [markdown]
# The lesson decoded the sequence that it trained on. Here each model decodes a new one. Guessing
# gets about a third of the states right, and the true model shows the best that can be hoped for. A
# learner cannot know which state we call the first, so each gets the numbering that suits it best.

# %%
decoding = pd.DataFrame([each.accuracy for each in trials])
summary = decoding.agg(["mean", "min", "max"]).T
table(summary.set_axis(["states decoded rightly", "worst seed", "best seed"], axis=1), spec=".1%")

# %% [markdown]
# The Gaussian HMM decodes no better than our rough guess: when the form is wrong, the likeliest
# model need not be the most useful one. The slides test no cure, so the second claim below is
# ours. We chose skewed emissions, which suit the network. A mixture of Gaussians for each state is
# the usual answer to those, and we have not tried it.
#
# ### All the verdicts

# %%
closing_table(
    diverges,
    Claim(
        "With a penalty on its integrals, the hybrid decodes better than one Gaussian a state",
        source=OURS,
        statistic="its accuracy on a new sequence, less the Gaussian HMM's",
        values=decoding["constrained"] - decoding["Gaussian HMM"],
        at_least=0,
    ),
)

# %% [markdown]
# ## What we found
#
# - The hybrid's rule is backpropagation with a push of $\gamma / f$ on each output, and that push
#   is always upward.
# - Left free, the network raises all its outputs to one flat ceiling. The likelihood soars, the
#   states become indistinguishable, and decoding falls to guessing, as slide 4 warns.
# - With the areas held near one, raising an output in one place means lowering it in another. The
#   network then learns the skew that a Gaussian cannot, and closes most of the gap to the true
#   model.
#
# This is why the slides go on to ask for networks that estimate densities.

# %% [markdown] tags=["navigation"]
# ---
# [← Previous: 07 cysteines](07_cysteines.ipynb) ·
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual) ·
# [Next: 09 beyond the papers →](09_beyond_the_papers.ipynb)
