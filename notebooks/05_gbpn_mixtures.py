# %% [markdown]
# # Learning probabilities from a stream: the GBPN
#
# A patient has a temperature of 38.2. Some such patients have the disease and some do not, so the
# useful answer is a probability. But nobody ever shows us a probability: each patient arrives with
# a plain yes or no. **Can a network learn the probability from those answers, one at a time,
# without keeping any?**
#
# Thathachar and Arvind (1999) say that it can, and call their method the Global Boltzmann
# Perceptron Network. You will derive it and build it here: first one node, then a network, and then
# the two terms that make it "global". You need the chain rule and NumPy, and none of the earlier
# notebooks. The [notation page](../docs/notation.md) lists the symbols and the reference.
#
# Our copy of the paper has lost its formulas, constants and pictures, so keep three things apart:
#
# - **From the text** come the method in words, the numbers of its equations, the theorems, the
#   networks, the sources of Examples 1 and 2, and the families of Examples 3 and 4.
# - **Derived** from that prose are all the formulas below, and the minus signs of two means.
# - **Chosen** by us are all the constants, the numbers of Examples 3 and 4, and the experiments on
#   the theory.

# %% tags=["parameters"]
seed = 0
n_seeds = 20  # small: 2
n_samples = 1_000_000  # small: 20000

# %%
import numpy as np
import pandas as pd

from neuraldensity import GBPNClassifier
from neuraldensity.companion.claims import Claim, audit_seeds, over_seeds
from neuraldensity.companion.lessons.gbpn_mixtures import examples, study, theory
from neuraldensity.companion.lessons.gbpn_mixtures import figures as draw
from neuraldensity.companion.lessons.gbpn_mixtures.examples import EXAMPLES, TRAP
from neuraldensity.companion.lessons.gbpn_mixtures.explorers import rules_explorer
from neuraldensity.companion.style import about, show, table
from neuraldensity.companion.verdicts import closing_table

rng = np.random.default_rng(seed)

# %% [markdown]
# ## A case whose answer we know
#
# In the paper's Example 1, a fair coin picks the class $y$, which is 0 or 1. The measurement $x$ is
# then drawn from a Gaussian of variance one, centred on $-0.5$ for class 0 and on $0.5$ for
# class 1. The learner gets the pair $(x, y)$, and knows nothing of the coin or the Gaussians.

# %%
y1 = rng.integers(2, size=20_000)
x1 = rng.normal(loc=y1 - 0.5, scale=1)
show(
    draw.question(EXAMPLES[1], x1[:100], y1[:100]),
    "gbpn1999_question",
    "Example 1, as in the paper's Fig. 2(a) and (b). No sample lies on the curve that we want: "
    "it shows only in how the ones outnumber the zeros towards the right.",
)

# %% [markdown]
# Write $Q(y \mid x)$ for the true probability of class $y$ at $x$. Since we made the data, Bayes'
# rule gives it to us. It is class 1's share of the two densities, and most of the exponent cancels:
#
# $$Q(1 \mid x) = \frac{e^{-(x - 0.5)^2/2}}{e^{-(x - 0.5)^2/2} + e^{-(x + 0.5)^2/2}}
# = \frac{1}{1 + e^{-x}} = s(x).$$
#
# This $s$ is the **logistic function**. It rises from 0 to 1, and we shall need its derivative,
# $s' = s\,(1 - s)$. We use $Q$ only to mark the learner's work.
#
# ## Going down a slope that we cannot see
#
# The learner has weights $w$, and from them gives its own probability $P(y \mid x)$. How should a
# sample change $w$? Three steps lead to the answer.
#
# **Step 1: say how wrong $P$ is.** The paper uses the Kullback-Leibler measure, averaged over the
# inputs as they come. With $\mathbb{E}$ for a mean over all that could be drawn,
#
# $$G(w) = \mathbb{E}_x \sum_y Q(y \mid x) \ln \frac{Q(y \mid x)}{P(y \mid x)}.$$
#
# $G$ is zero if $P = Q$, and positive otherwise. (To see this, use $\ln(Q/P) \ge 1 - P/Q$: the sum
# is then at least $\sum_y Q - \sum_y P = 0$.) But the learner cannot compute $G$, for it lacks $Q$.
#
# **Step 2: split the logarithm.** Summing over $y$ with the weights $Q$ is the same as taking a
# mean over the classes that the world sends. So $G$ is a mean over samples $(x, y)$:
#
# $$G(w) = \mathbb{E}\,[\ln Q(y \mid x)] + \mathbb{E}\,[-\ln P(y \mid x)].$$
#
# The first term does not depend on $w$. The second is known as the **cross-entropy**, or log-loss,
# and no $Q$ appears in it.
#
# **Step 3: differentiate.** The first term drops out, which leaves the paper's Eq. 1:
#
# $$-\nabla G = \mathbb{E}\,[\nabla \ln P(y \mid x)].$$
#
# The way downhill is the mean of something that we *can* compute for each sample. So take a small
# step along it at once, and let the mean build up over time. With a step size $\eta$, which the
# paper calls $b$, this is the **local rule** (Eq. 4):
#
# $$w \leftarrow w + \eta \, \nabla \ln P(y \mid x).$$
#
# In words: make whatever just happened a little more likely. A single step may go uphill, but the
# mean step goes straight down, which is the paper's Remark 1. You may know the rule under its
# modern name. **It is stochastic gradient descent on the cross-entropy**, with one sample to a
# batch.
#
# The paper draws this as a loop. A perceptron turns $x$ into outputs $z$. A formula of our choice,
# which it calls the *probability generating function*, turns $z$ and the class that came into $P$.

# %%
show(
    draw.diagram(),
    "gbpn1999_fig1",
    "The loop that the text describes for Fig. 1. The network never guesses a class. It is asked "
    "how likely it found the class that came, and its weights move to raise that.",
)

# %% [markdown]
# ## One node
#
# The simplest learner has two weights, a slope $v$ and a bias $c$. It forms $z = v x + c$, and
# gives $f = s(z)$ as the probability of class 1. One formula covers both classes:
#
# $$P(y \mid x) = f^{\,y} (1 - f)^{1 - y}, \qquad \ln P = y \ln f + (1 - y) \ln(1 - f).$$
#
# That is our probability generating function. Now differentiate with respect to $z$, and call the
# result $\delta$. The factor $f(1 - f)$ from $s'$ cancels both denominators:
#
# $$\delta = \frac{\partial \ln P}{\partial z}
# = \left(\frac{y}{f} - \frac{1 - y}{1 - f}\right) f (1 - f) = y - f.$$
#
# So $\delta$ is **what happened, less what was expected**. If the node says 70%, a yes pushes $z$
# up by 0.3 and a no pushes it down by 0.7. The pushes cancel only when seven in ten such cases are
# yes.
#
# Since $\partial z / \partial v = x$ and $\partial z / \partial c = 1$, the local rule moves $v$ by
# $\eta \, \delta x$ and $c$ by $\eta \, \delta$. The truth is $v = 1$, $c = 0$. We start far from
# it.


# %%
def s(z):
    return 1 / (1 + np.exp(-z))


def train_node(x, y, eta):
    """The slope and the bias after each sample."""
    v, c = -1.0, 1.0
    path = []
    for x_t, y_t in zip(x, y):
        delta = y_t - s(v * x_t + c)
        v += eta * delta * x_t
        c += eta * delta
        path.append((v, c))
    return np.array(path)


node_path = train_node(x1, y1, eta=0.01)
v, c = node_path[-1]
print(f"slope {about(v, '.2f')}, bias {about(c, '.2f')}")

# %%
show(
    draw.progress(EXAMPLES[1], node_path, lambda w, x: s(w[0] * x + w[1]), [10, 300, 20_000]),
    "gbpn1999_node",
    "Your node on Example 1. Its curve starts the wrong way round and turns onto the truth. "
    "G falls steeply, and then wanders at a low level, because the steps never stop.",
)

# %% [markdown]
# ## A hidden layer
#
# One node can draw only one rising or falling curve. Example 2 has four Gaussian sources, at $-1$,
# $0$, $0.5$ and $1$, whose classes alternate, and its $Q$ has bends that no single node can follow.
# So we put $M$ **hidden units** between the input and the node. Unit $j$ has its own weight $u_j$
# and bias $b_j$, and its activity $a_j$ is a smooth step that switches on at $x = -b_j / u_j$. The
# node adds these steps up, with a weight $v_j$ for each.

# %%
show(
    draw.network(),
    "gbpn1999_network",
    "The three-layer network of the paper's Section II-C, for one input and one output. "
    "The last unit is the node that you have just built, fed by the hidden units in place of x.",
)

# %% [markdown]
# We need $\partial \ln P / \partial w$ for all $3M + 1$ weights. Work backwards from the output,
# one link of the chain rule at a time. This is **backpropagation** (Eqs. 2 and 3 in general, and
# Eqs. 7 to 9 for this network).
#
# 1. The output is as before, so $\delta = \partial \ln P / \partial z = y - f$.
# 2. The weight $v_j$ enters $z$ multiplied by $a_j$, so
#    $\partial \ln P / \partial v_j = \delta a_j$. Likewise $\partial \ln P / \partial c = \delta$.
# 3. The sum $u_j x + b_j$ moves $a_j$ at the rate $s' = a_j (1 - a_j)$, and $a_j$ moves $z$ at the
#    rate $v_j$. So the error that reaches that sum is $\delta_j = \delta \, v_j \, a_j (1 - a_j)$.
# 4. The hidden unit is now a node with its own error: $\partial \ln P / \partial u_j = \delta_j x$
#    and $\partial \ln P / \partial b_j = \delta_j$.
#
# Every weight gets the error of the unit that it feeds, times the value that it carries. We keep
# the weights in one vector, in the order $u, b, v, c$.


# %%
def unpack(w):
    M = len(w) // 3
    return w[:M], w[M : 2 * M], w[2 * M : 3 * M], w[-1]


def forward(w, x):
    """The hidden activities, and the probability of class 1."""
    u, b, v, c = unpack(w)
    a = s(u * x + b)
    return a, s(v @ a + c)


def gradient(w, x, y):
    """d ln P(y | x) / dw, in the order u, b, v, c."""
    _, _, v, _ = unpack(w)
    a, f = forward(w, x)
    delta = y - f
    delta_hidden = delta * v * a * (1 - a)
    return np.concatenate([delta_hidden * x, delta_hidden, delta * a, [delta]])


# %% [markdown]
# Never trust a gradient that you have not checked. Nudge each weight up and down, and see how much
# $\ln P$ really changes. We take four hidden units, as the paper does, with weights drawn between
# $-1$ and $1$.


# %%
def log_p(w, x, y):
    _, f = forward(w, x)
    return np.log(f if y == 1 else 1 - f)


start = rng.uniform(-1, 1, size=3 * 4 + 1)
nudges = 1e-6 * np.eye(len(start))
for y in (0, 1):
    measured = [(log_p(start + e, 0.7, y) - log_p(start - e, 0.7, y)) / 2e-6 for e in nudges]
    assert np.allclose(gradient(start, 0.7, y), measured, atol=1e-8)

# %% [markdown]
# The local rule is now one line in a loop. Each sample is used once and forgotten.


# %%
def train_local(w, x, y, eta):
    """The weights after each sample."""
    path = []
    for x_t, y_t in zip(x, y):
        w = w + eta * gradient(w, x_t, y_t)  # Eq. 4
        path.append(w)
    return np.array(path)


X2, y2 = EXAMPLES[2].sample(100_000, rng)
x2 = X2[:, 0]
path = train_local(start, x2, y2, eta=0.05)

# %% tags=["cover"]
show(
    draw.progress(EXAMPLES[2], path, lambda w, x: forward(w, x)[1], [100, 5000, 100_000]),
    "gbpn1999_learning",
    "Your network on Example 2, the paper's Fig. 2(d). It soon finds the overall rise, "
    "and only much later the bends. As with the node, the last weights still wander a little.",
)

# %% [markdown]
# That is a complete learner. The paper finds two faults in it, and adds a term for each.
#
# ## The first fault: weights that never stop growing
#
# Suppose that the classes never overlap, so that $Q$ is exactly 0 or 1. The logistic function
# reaches those values only at infinity. Then $\delta = y - f$ is positive for every sample of
# class 1, and negative for every sample of class 0, and nothing ever pushes back. The weights grow
# for ever, if more and more slowly. This is the paper's Remark 2.
#
# The cure is to climb not $\ln P$ alone, but $\ln P + \sum \psi(w)$, where the sum runs over the
# weights. The function $\psi$ is zero while a weight is within $\pm w_{\max}$, and falls away
# outside (Eq. 11, where the paper writes $h$ and $L$):
#
# $$\psi(w) = -K \max(|w| - w_{\max},\, 0)^{2J}.$$
#
# $K$ sets the strength of this wall, and the whole number $J$ its steepness. The form fits all that
# the prose says, but we could not check it. Its derivative points back towards zero,
#
# $$\psi'(w) = -\operatorname{sign}(w) \; 2JK \max(|w| - w_{\max},\, 0)^{2J - 1},$$
#
# and each step adds $\eta \, \psi'(w)$. We add one safeguard. With $\eta = 0.01$, $K = 1$ and
# $J = 2$, a weight that is 15 beyond the wall would be moved by 135, and land further out on the
# other side. So we never let this step carry a weight past the wall.


# %%
def bounding_step(w, eta, w_max, K=1, J=2):
    excess = np.maximum(abs(w) - w_max, 0)
    return -np.sign(w) * np.minimum(eta * 2 * J * K * excess ** (2 * J - 1), excess)


# %% [markdown]
# ## The second fault: local minima
#
# A rule that only goes downhill stays in the first valley that it finds. To see one, put class 1
# between two humps of class 0, and allow a single hidden unit. That unit can fence off only one of
# the humps. The left hump is the larger, so fencing it off is best. But a unit that stands on the
# right would have to get worse before it got better.

# %%
land = theory.landscape(TRAP)
show(
    draw.trap(TRAP, land),
    "gbpn1999_trap",
    "A trap of our own making. In the middle are the two things that one hidden unit can do. "
    "On the right is G as the unit slides across, with the best output weights at each place: "
    "a ridge separates the shallow valley from the deep one.",
)

# %% [markdown]
# The cure is to shake the weights. At every step, each weight gets its own random **kick** $\xi$,
# with mean zero and standard deviation $\sigma$. The paper asks nothing more of $\xi$, so we toss a
# coin between $+\sigma$ and $-\sigma$. Together with the wall, this is the **global rule**
# (Eq. 10):
#
# $$w \leftarrow w + \eta \, \nabla \ln P + \eta \, \psi'(w) + \sqrt{\eta} \, \xi.$$
#
# Why the square root? After $t$ samples, the gradient steps, which agree with each other, have
# carried a weight a distance of order $\eta t$. So $\tau = \eta t$ is the natural clock. The kicks
# are independent, so it is their *variances* that add, to $t \eta \sigma^2 = \tau \sigma^2$. With
# the root, the shaking in a given time $\tau$ does not depend on $\eta$. Without it, the variance
# would be $\tau \eta \sigma^2$, and small steps would switch the shaking off.
#
# Here is the whole method. We apply the three terms one after another, which for a small step is
# as good as applying them together.


# %%
def train_global(w, x, y, signs, eta, sigma, w_max):
    """The weights after each sample. `signs` has a row of +1 and -1 for each sample."""
    path = []
    for x_t, y_t, signs_t in zip(x, y, signs):
        w = w + eta * gradient(w, x_t, y_t)  # the local rule
        w = w + bounding_step(w, eta, w_max)  # the wall
        w = w + np.sqrt(eta) * sigma * signs_t  # the kick
        path.append(w)
    return np.array(path)


X_apart, y_apart = examples.SEPARABLE.sample(20_000, rng)
signs = rng.choice([-1, 1], size=(len(y_apart), len(start)))
apart = {
    "global rule": train_global(start, X_apart[:, 0], y_apart, signs, 0.1, sigma=0.01, w_max=3),
    "local rule": train_local(start, X_apart[:, 0], y_apart, eta=0.1),
}

# %%
show(
    draw.bounding(lambda w: bounding_step(w, eta=0.1, w_max=3), 3, apart),
    "gbpn1999_remark2",
    "Remark 2, with your two rules. The bounding term does nothing until a weight passes 3. "
    "On classes that never overlap, the local rule's largest weight keeps growing, "
    "while the global rule's is held a little beyond the bound.",
)

# %% [markdown]
# ## The package takes the same steps
#
# The package has this loop in `neuraldensity/papers/gbpn.py`, compiled, and for any number of
# inputs, layers and classes. Give both the same start, the same samples and the same coin tosses,
# and they must end at the same weights. We start well outside a tight wall, so that every term
# acts.

# %%
constants = {"eta": 0.1, "sigma": 0.3, "w_max": 2}
tosses = study.package_signs(seed, n_steps=1000, n_weights=len(start))
ours = train_global(8 * start, x2[:1000], y2[:1000], tosses, **constants)[-1]
theirs = study.package_weights(8 * start, x2[:1000], y2[:1000], seed, **constants)
assert np.allclose(ours, theirs, rtol=0, atol=1e-8)

# %% [markdown]
# From here on the package does the work, since we need millions of samples. Let us put a network in
# the trap, where $G$ is 0.186, and see whether it gets to the deep valley, where $G$ is 0.104. The
# paper allows $\sigma$ to start large and fall to a small value, so we let it fall from 0.3 to
# 0.01.

# %%
X_trap, y_trap = TRAP.sample(n_samples, rng)
trapped = {"hidden_layer_sizes": 1, "initial_weights": examples.TRAPPED_WEIGHTS, "step_size": 0.05}
falling = {"initial_noise": 0.3, "noise": 0.01, "cooling_steps": int(0.9 * n_samples)}
local = {"noise": 0, "bound": None}
for name, terms in {"local rule": local, "global rule": falling}.items():
    model = GBPNClassifier.from_paper(random_state=seed, **trapped, **terms)
    model.partial_fit(X_trap, y_trap)
    print(f"{name}: G {about(study.network_measure(model.network_, TRAP))}")

# %% [markdown]
# ## Why it works, and why "Boltzmann"
#
# The local rule stays trapped, and on most seeds the global rule gets out. But kicks are blind. Why
# should they leave the network in the *better* valley? The paper's two theorems give the reason.
#
# **Theorem 1.** When $\eta$ is small, many samples arrive before the weights have moved far, so
# their steps average out. The local rule then follows a differential equation (Eq. 6), as a ball
# rolls down a hill in thick oil:
#
# $$\frac{dw}{d\tau} = -\nabla G.$$
#
# **Theorem 2.** The global rule climbs $H = -G + \sum \psi(w)$, and its kicks do not average out.
# They become a Brownian motion $B$, the limit of a random walk, whose variance after a time $\tau$
# is $\tau$. The result is the Langevin equation (Eq. 12), which describes a speck of dust in a warm
# liquid:
#
# $$dw = \nabla H \, d\tau + \sigma \, dB.$$
#
# Such a speck never comes to rest, so ask instead where it spends its time. Take one weight, and a
# large crowd of runs whose weights have the density $p(w)$. The slope carries runs past the point
# $w$ at the rate $p \, H'$. The kicks spread them from crowded places to empty ones, as heat
# spreads, at the rate $-\frac{1}{2} \sigma^2 p'$. The crowd has settled when the two flows cancel:
#
# $$p \, H' = \frac{\sigma^2}{2} \, p' \quad\Longrightarrow\quad
# (\ln p)' = \frac{2 H'}{\sigma^2} \quad\Longrightarrow\quad p(w) \propto e^{2 H(w) / \sigma^2}.$$
#
# The same holds for many weights. Inside the wall, this is $e^{-2G/\sigma^2}$: **Boltzmann's
# distribution**, with $G$ as the energy and $\sigma^2 / 2$ as the temperature. It does not depend
# on the start, and as $\sigma$ shrinks it gathers at the *global* minimum. The wall matters here
# too. Far from the origin $G$ can level off, and without a wall the crowd would drift away for
# ever.

# %%
show(
    draw.boltzmann(land, [1, 0.3, 0.1]),
    "gbpn1999_boltzmann",
    "Boltzmann's distribution along the same cut through the trap. With large kicks the unit is "
    "found almost anywhere. With small ones, nearly all of its time is spent in the deep valley.",
)

# %% [markdown]
# There is a catch. The density says where the weights are *in the long run*, and the wait to cross
# a ridge grows like the inverse of the density on top of it. Ours is roughly 0.03 high, so that
# factor is $e^{0.06/\sigma^2}$: about 2 at $\sigma = 0.3$, 400 at $\sigma = 0.1$, and beyond any
# lifetime at $\sigma = 0.01$. Large kicks explore and small ones choose, which is why we let
# $\sigma$ fall.
#
# The paper's own reason for the name is ancestry. *Boltzmann machines* are networks of random units
# that also learn probabilities by lowering $G$. They are slow, because for each sample they must be
# cooled to equilibrium before any weight can change. The *Boltzmann perceptron network* kept their
# measure $G$, but used a perceptron, which needs one pass forwards and one back. That is the speed
# that the paper is after, and *global* is what it adds.
#
# ## Explore
#
# Both rules learn here from the same samples and the same start. Move through the samples to watch
# them learn. In a running notebook you can also change the rule. Raise the noise to 0.3, and the
# global rule can no longer hold a good fit. Lower the bound to 1, and it cannot make a steep curve,
# which harms every example but the first, whose true slope is 1. Examples 3 and 4 have two inputs:
# class 1 is a Gaussian bump, or an exponential in one corner, on a uniform background of class 0.

# %%
rules_explorer(seed)

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (on paper).** Suppose that the node lowered the squared error $\frac{1}{2}(y - f)^2$,
# and not the cross-entropy. Find its $\delta$. Would it still learn $Q$? Compare the two steps for
# a node that says $f = 0.001$ when the answer is $y = 1$.
#
# <details><summary>Solution</summary>
#
# By the chain rule, minus the derivative with respect to $z$ is $\delta = (y - f) f (1 - f)$.
# Nothing cancels the factor from $s'$ this time. At a given $x$ the mean of $y$ is $Q(1 \mid x)$,
# so the mean of $\delta$ is $(Q - f) f (1 - f)$, which still vanishes at $f = Q$. Both criteria aim
# at the true probability.
#
# They differ on the way there. For $f = 0.001$ and $y = 1$, the cross-entropy gives
# $\delta = 0.999$ and the squared error gives about $0.001$. With the squared error, a node that is
# confidently wrong learns a thousand times more slowly, just when it has most to learn.
#
# </details>

# %% [markdown]
# **Exercise 2.** The node's $G$ did not fall to zero, but wandered at a low level. How does that
# level depend on $\eta$? Make a guess, and then compare $\eta = 0.1$ with $\eta = 0.01$ on Example
# 1. What does the smaller step cost? `EXAMPLES[1].measure(lambda x: ...)` gives $G$ for any curve.
#
# <details><summary>Solution</summary>
#
# The samples shake the weights too. Each step has a random part of size $\eta$, which acts like a
# kick whose $\sigma^2$ is proportional to $\eta$. In Boltzmann's distribution near a minimum, the
# mean of $G$ is proportional to $\sigma^2$. So a tenth of the step gives about a tenth of the
# level. The price is time: the clock is $\tau = \eta t$, so getting there takes ten times as many
# samples.
#
# ```python
# def measure(v, c):
#     return EXAMPLES[1].measure(lambda x: s(v * x + c))
#
#
# X_long, y_long = EXAMPLES[1].sample(100_000, seed)
# early, level = {}, {}
# for eta in (0.1, 0.01):
#     weights = train_node(X_long[:, 0], y_long, eta)
#     early[eta] = measure(*weights[100])
#     level[eta] = np.mean([measure(v, c) for v, c in weights[5000::500]])
# print(early, level)
# assert 6 < level[0.1] / level[0.01] < 16
# assert early[0.1] < early[0.01]
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** The paper's Remark 3 says that the method copes with a teacher who is sometimes
# wrong. Flip each label of Example 1 with probability 0.2. Predict the curve that your network will
# learn, and then check. Is it still a good classifier? Is it still a good probability?
#
# <details><summary>Solution</summary>
#
# The rule learns the probability of the labels that it is shown. A label is 1 if it was 1 and was
# kept, or was 0 and was flipped, which has the probability $0.8\,Q + 0.2\,(1 - Q) = 0.2 + 0.6\,Q$.
# This crosses one half where $Q$ does, so the decisions are as good as ever. But it stays between
# 0.2 and 0.8, so the probabilities are too timid, unless you know the teacher's error rate and undo
# it.
#
# ```python
# X_long, y_long = EXAMPLES[1].sample(60_000, seed)
# flipped = np.random.default_rng(seed + 1).random(len(y_long)) < 0.2
# weights = train_local(start, X_long[:, 0], np.where(flipped, 1 - y_long, y_long), eta=0.03)
# w = weights[30_000:].mean(axis=0)  # the mean removes the wandering of Exercise 2
# places = np.array([-2.0, 0.0, 2.0])
# learned = np.array([forward(w, x)[1] for x in places])
# print(learned, 0.2 + 0.6 * s(places), s(places))
# assert np.allclose(learned, 0.2 + 0.6 * s(places), atol=0.04)
# assert not np.allclose(learned, s(places), atol=0.1)
# ```
#
# </details>

# %% [markdown]
# ## The audit
#
# We now test what the paper claims, over many seeds. The audit takes about 25 seconds on two
# cores. We set the thresholds after trials, so the verdicts come from other seeds, which played no
# part in that. Pictures of a single run show the first of them.
#
# The paper held its constants fixed, and our copy has lost them. Unless we say otherwise, we use
# $\eta = 0.01$, $\sigma = 0.01$, $w_{\max} = 10$, $K = 1$ and $J = 2$. That limits what we can
# decide. If the paper says that the method *can* do something, any constants that do it will settle
# the matter. If it describes how its own runs looked, and ours look different, our constants may be
# the cause. We call such a claim **not testable**, and show what we measured all the same.
#
# ### The four examples
#
# Example 1 has a single node, and the others have four hidden units. Each run has a million
# samples.

# %%
PAPER = "Thathachar and Arvind 1999"
seeds = audit_seeds(seed, n_seeds)
stops = study.checkpoints(n_samples)
runs = over_seeds(study.four_examples, seeds, stops=stops)
G = {
    k: {rule: np.array([run[k][rule].measure for run in runs]) for rule in study.RULES}
    for k in EXAMPLES
}
models = {k: [run[k]["global rule"].model for run in runs] for k in EXAMPLES}

narrow = study.run(seeds[0], examples.NARROW_EXAMPLE_2, stops).model
cases = {
    "Example 1": (EXAMPLES[1], models[1][0]),
    "Example 2, spreads as variances": (EXAMPLES[2], models[2][0]),
    "Example 2, as standard deviations": (examples.NARROW_EXAMPLE_2, narrow),
}
show(
    draw.line_examples(cases),
    "gbpn1999_fig2",
    "The experiment of Fig. 2: the sources above, and the probability of class 1 below. "
    "The learned curve follows the truth wherever the sources send samples.",
)

# %% [markdown]
# The text gives a spread for each source of Example 2. It calls these variances, and we follow it.
# It also calls the curve multimodal, which fits better if they are standard deviations, so the
# third column shows that reading too.

# %%
show(
    draw.learning_curves(stops, G),
    "gbpn1999_fig3",
    "The experiment of Fig. 3, for all four examples: G, averaged over the runs. "
    "With our constants the two rules nearly coincide. Examples 2 and 3 rest on a plateau "
    "for many thousands of samples before their hidden units find their places.",
)

# %%
needed = {
    k: study.samples_needed(G[k]["global rule"], stops, EXAMPLES[k].blind_measure / 10)
    for k in EXAMPLES
}
summary = {
    f"Example {k}": {
        "G of always saying 50%": round(EXAMPLES[k].blind_measure, 2),
        "thousands of samples to a tenth of that": np.median(needed[k]) / 1000,
        **{f"final G, {rule}": curves[:, -1].mean() for rule, curves in G[k].items()},
        "largest weight, local rule": np.median(
            [abs(run[k]["local rule"].weights).max() for run in runs]
        ),
    }
    for k in EXAMPLES
}
table(pd.DataFrame(summary).T, exact=["G of always saying 50%"])

# %%
share_left = [G[k]["global rule"][:, -1] / EXAMPLES[k].blind_measure for k in EXAMPLES]
learns = Claim(
    "The GBPN learns the class probabilities of all four mixtures",
    source=f"{PAPER}, Section IV-A",
    statistic="final G over that of always saying 50%, in the worst of the four examples",
    values=np.max(share_left, axis=0),
    at_most=0.1,
)
learns

# %% [markdown]
# The global rule does no better here than the local one, but that says little about the paper. It
# follows from the constants that we chose. Our wall stands at 10, which only Example 3's runs come
# near, and our kicks are much weaker than the noise of the samples, as we shall see below. The
# paper does not compare the two rules on these examples.
#
# Two more of its remarks depend on the lost constants. The abstract says that the examples show the
# method's speed, but the number of samples needed goes as $1 / \eta$, and the figure that gave it
# is lost. And the text says of Fig. 3 that Example 1's $G$ falls nearly to zero, slowly rises, and
# would fall again. That sounds like the wandering of Exercise 2. Our runs wander too, with no
# trend.

# %%
speed = Claim(
    "The GBPN learns quickly",
    source=f"{PAPER}, abstract",
    statistic="thousands of samples until G is a tenth of that of saying 50%, in Example 2",
    values=needed[2] / 1000,
    untestable="our copy has lost the step size and Fig. 3, and the text gives no number",
)
middle, late = np.array_split(G[1]["global rule"][:, stops >= 3000], 2, axis=1)
rises = Claim(
    "In Example 1, G slowly rises after its first fall",
    source=f"{PAPER}, Fig. 3",
    statistic="mean G at the later half of the checkpoints after the fall, over the earlier half",
    values=late.mean(axis=1) / middle.mean(axis=1),
    untestable="our copy has lost the constants and the length of the run",
)

# %% [markdown]
# ### Two inputs
#
# In Example 3, class 1 is a Gaussian bump on a uniform background of class 0. The text says of
# Fig. 5 that the surface is matched well, except where the true probability is low. Whether we see
# that depends on how we measure a mismatch.

# %%
show(
    draw.surfaces(EXAMPLES[3], models[3][0]),
    "gbpn1999_fig4_5",
    "The experiment of Figs. 4 and 5, seen from above, with two maps of the error. Outside the "
    "dashed circle the true probability is below 0.1. The plain difference is largest on the "
    "slopes of the bump, and the difference of logarithms far out on the low ground.",
)

# %%
ratios = np.array([study.low_ground_ratios(model, EXAMPLES[3]) for model in models[3]])
low_ground = Claim(
    "Example 3's surface is matched worst where the true probability is low",
    source=f"{PAPER}, Fig. 5",
    statistic="mean error in ln P where Q is under 0.1, over the mean elsewhere",
    values=ratios[:, 1],
    untestable="our copy has lost Example 3's numbers, and the text names no measure",
)
medians = {"error on the low ground, over that elsewhere": np.median(ratios, axis=0)}
table(pd.DataFrame(medians, index=["in P", "in ln P"]), spec=".2g")

# %% [markdown]
# The two measures give opposite answers, on an example whose numbers we had to invent, so we give
# no verdict. The paper's explanation does fit the last map: $G$ weighs each error in $\ln P$ by
# $Q$, and so hardly minds saying 0.001 for 0.000001.
#
# For a decision, only the line where the probability is one half matters. Picking the likelier
# class under the true $Q$ is called Bayes' rule of decision, and no classifier errs less often.

# %%
show(
    draw.boundaries({f"Example {k}": (EXAMPLES[k], models[k][0]) for k in (3, 4)}),
    "gbpn1999_fig6_7",
    "The experiments of Figs. 6 and 7. The learned boundary stays close to the true one, "
    "so the two disagree about very few samples.",
)
excess = [[EXAMPLES[k].excess_error(model) for model in models[k]] for k in (3, 4)]
boundaries = Claim(
    "The learned boundaries match the true ones closely enough to cost few errors",
    source=f"{PAPER}, Figs. 6 and 7",
    statistic="error rate above the least possible, in the worse of our Examples 3 and 4",
    values=np.max(excess, axis=0),
    at_most=0.01,
)

# %% [markdown]
# ### The theorems and the remarks
#
# A simulation cannot prove a theorem, but it can show whether the limit is near at step sizes that
# one would use. Example 1's node has only two weights, so we can draw its path beside the solution
# of Theorem 1's differential equation.

# %%
far_off, times = [-2.0, 2.0], np.linspace(0.2, 40, 200)
ode = theory.ode_path(far_off, times)
node = {"source": EXAMPLES[1], "initial_weights": far_off, **local}
paths = {
    eta: over_seeds(
        study.node_path, seeds, stops=np.rint(times / eta).astype(int), step_size=eta, **node
    )
    for eta in (0.1, 0.01, 0.001)
}
show(
    draw.paths_beside_ode(ode, {eta: each[0] for eta, each in paths.items()}),
    "gbpn1999_theorem1",
    "Theorem 1. The weights travel from the top left to the star. "
    "The smaller the step, the more closely they keep to the differential equation's path.",
)
gaps = {eta: np.linalg.norm(each - ode, axis=2).max(axis=1) for eta, each in paths.items()}
theorem_1 = Claim(
    "The local rule follows its differential equation more closely as the step shrinks",
    source=f"{PAPER}, Theorem 1",
    statistic="largest distance from the equation's path at η = 0.001, over that at η = 0.1",
    values=gaps[0.001] / gaps[0.1],
    at_most=0.25,
)

# %% [markdown]
# For Theorem 2, we note the node's slope now and then during a long run, and compare the histogram
# with Boltzmann's distribution.

# %%
snapshots = np.linspace(0, 2 * n_samples, 501).astype(int)[25:]
settled = {"source": EXAMPLES[1], "stops": snapshots, "initial_weights": [1.0, 0.0]}
warm = np.array(over_seeds(study.node_path, seeds, step_size=0.004, noise=0.2, **settled))
cold = np.array(over_seeds(study.node_path, seeds[:4], step_size=0.01, noise=0.01, **settled))
visits = {(0.004, 0.2): warm[..., 0].ravel(), (0.01, 0.01): cold[..., 0].ravel()}
show(
    draw.slopes_beside_density(visits),
    "gbpn1999_theorem2",
    "Theorem 2. On the left, with a small step and large kicks, the two curves coincide and the "
    "slopes follow them. On the right, with our usual constants, they spread far wider, "
    "because the samples shake the weights more than the kicks do.",
)
predicted = theory.invariant_slope_density(0.2)
theorem_2 = Claim(
    "For a small step, the weights follow the Langevin equation's invariant density",
    source=f"{PAPER}, Theorem 2",
    statistic="largest gap between the slope's two distribution functions, at η = 0.004, σ = 0.2",
    values=[theory.distance_from_density(slopes, *predicted) for slopes in warm[..., 0]],
    at_most=0.1,
)
theorem_2

# %% [markdown]
# The right panel shows the small print. The slope's gradient, $\delta x$, varies from sample to
# sample with a variance of about $1/6$, which adds $\eta / 6$ to $\sigma^2$. The theorem takes
# $\eta$ to zero, where that vanishes. With our usual constants it is about 17 times $\sigma^2$, and
# once it is counted, the dashed curve fits.
#
# The three remarks and the wall need no new pictures. We test them as in the lesson, and their
# verdicts are in the closing table.

# %%
remark_1 = Claim(
    "The local rule follows the gradient of G on average",
    source=f"{PAPER}, Remark 1",
    statistic="relative distance of the mean of 200,000 steps from minus the gradient, Example 2",
    values=over_seeds(theory.mean_step_error, seeds, source=EXAMPLES[2], n=200_000),
    at_most=0.05,
)
separable = {"source": examples.SEPARABLE, "stops": stops}
free = np.array(over_seeds(study.node_path, seeds, **separable, **local))[..., 0]
walled = np.array(over_seeds(study.node_path, seeds, **separable, bound=5))[..., 0]
remark_2 = Claim(
    "The local rule's weights keep growing when the classes never overlap",
    source=f"{PAPER}, Remark 2",
    statistic="growth of one node's slope over the last nine tenths of the samples",
    values=free[:, -1] - free[:, stops <= n_samples / 10][:, -1],
    at_least=1,
)
wall = Claim(
    "The global rule keeps the weights near their bound",
    source=f"{PAPER}, Eq. 11",
    statistic="largest slope seen on the same classes, with the bound at 5",
    values=walled.max(axis=1),
    at_most=5.5,
)
bad_teacher = {"source": EXAMPLES[2], "n": n_samples, "share_wrong": 0.2}
remark_3 = Claim(
    "The GBPN learns to classify from a teacher who is sometimes wrong",
    source=f"{PAPER}, Remark 3",
    statistic="error rate above the least possible in Example 2, with a fifth of labels flipped",
    values=over_seeds(study.with_a_bad_teacher, seeds, **bad_teacher),
    at_most=0.02,
)

# %% [markdown]
# ### Leaving a local minimum
#
# We return to the trap, with $\eta = 0.05$. The paper allows $\sigma$ to be small and constant, or
# to start large and fall, so we try both.

# %%
even = np.linspace(0, n_samples, 51).astype(int)[1:]
SMALL, FALLING = "global rule, σ = 0.01", "global rule, σ from 0.3 to 0.01"
RANDOM_START = "local rule, from a random start"
rules = {
    "local rule": local,
    SMALL: {},
    FALLING: falling,
    RANDOM_START: local | {"initial_weights": 1.0},
}
in_trap = over_seeds(study.compare, seeds, source=TRAP, stops=even, rules=rules, **trapped)
ends = {name: np.array([run[name].measure[-1] for run in in_trap]) for name in rules}
curves = {name: [run[name].measure for run in in_trap] for name in ("local rule", SMALL, FALLING)}
show(
    draw.escapes(even, curves, {"local minimum": 0.186, "global minimum": 0.104}),
    "gbpn1999_escape",
    "Every run starts in the trap. The local rule and small kicks stay there. Large kicks "
    "at first make G worse, and as they fade the runs settle in the global minimum.",
)
HALF_WAY = 0.145
escaped = {name: int((values <= HALF_WAY).sum()) for name, values in ends.items()}
table(pd.DataFrame({f"runs of {n_seeds} that end in the global minimum": escaped}))

# %%
FINAL_G = "final G in our trap, whose local minimum has 0.186 and whose global one has 0.104"
stays = Claim(
    "With a small constant σ, the global rule finds the global minimum",
    source=f"{PAPER}, Section III",
    statistic=FINAL_G,
    values=ends[SMALL],
    untestable="our copy has lost σ, and the claim sets no limit on the wait",
)
escapes = Claim(
    "With a σ that starts large and falls, the global rule finds the global minimum",
    source=f"{PAPER}, Section III",
    statistic=FINAL_G,
    values=ends[FALLING],
    at_most=HALF_WAY,
)
escapes

# %% [markdown]
# That our small $\sigma$ fails is no mark against the theorem, which promises only the long run. It
# is the long wait that we worked out in the lesson. The last row of the table is a caution in the
# other direction: we had to put the network in the trap by hand, and from a random start the local
# rule ended in the global minimum in every run.
#
# ### Following a change
#
# Neither the step nor the kicks ever die away, and the paper notes that the learner can therefore
# adapt to a world that changes. Half way through these runs, Example 2's classes change places.

# %%
half = even // 2
swaps = over_seeds(study.after_a_swap, seeds, source=EXAMPLES[2], stops=half)
swap = {rule: np.array([run[rule] for run in swaps]) for rule in study.RULES}
show(
    draw.tracking(np.append(half, half[-1] + half), swap, change=half[-1]),
    "gbpn1999_tracking",
    "G, averaged over the runs, when the classes change places at the dotted line. Both rules "
    "recover, but more slowly than they first learned, and the top of the band has stalled.",
)
adapts = Claim(
    "The global rule adapts to an environment that changes",
    source=f"{PAPER}, Section III",
    statistic="mean G over the last tenth of the run, over that of always saying 50%",
    values=swap["global rule"][:, -10:].mean(axis=1) / EXAMPLES[2].blind_measure,
    at_most=0.1,
)

# %% [markdown]
# The recovery is not complete. After as many samples again, the mean $G$ is still two to three
# times its old level, and a few runs are stuck well above that. The local rule adapts about as well
# as the global one, so with our constants the credit belongs to the step that never shrinks.
#
# ### All the verdicts

# %%
on_the_examples = learns, boundaries, speed, rises, low_ground
on_the_theory = theorem_1, theorem_2, remark_1, remark_2, remark_3, wall, escapes, stays, adapts
closing_table(*on_the_examples, *on_the_theory)

# %% [markdown]
# ## What we found
#
# - Yes-or-no answers are enough to learn a probability. The local rule is stochastic gradient
#   descent on the cross-entropy, and its error is what happened, less what was expected.
# - The network learns all four examples, and both theorems can be seen at work.
# - The wall stops the weights growing, and kicks that start large and fade free a trapped network.
# - Whether those two terms helped in the paper's own runs, we cannot say. With our constants they
#   hardly act on its examples, and its constants are lost.
#
# [Notebook 06](06_gbpn_iris.ipynb) takes the rule to three classes, and to a small table of real
# measurements.

# %% [markdown] tags=["navigation"]
# ---
# [← Previous: 04 soft constrained mlp](04_soft_constrained_mlp.ipynb) ·
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual) ·
# [Next: 06 gbpn iris →](06_gbpn_iris.ipynb)
