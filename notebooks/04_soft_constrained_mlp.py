# %% [markdown]
# # The soft-constrained MLP
#
# The output of the [Parzen neural network](03_parzen_neural_network.ipynb) need not integrate to
# one. That matters whenever its values are compared or multiplied:
# [notebook 08](08_hybrid_hmm.ipynb) shows a model of sequences that cheats by
# inflating such outputs. **Can a penalty on the integral make a network learn a true density?**
# Trentin's 2016 paper says that it can, and that the result is much better than the classical
# estimates.
#
# First you build the paper's algorithm in NumPy. Then we run it exactly as printed, and it does not
# do what the paper reports. The second half of the lesson is the search for the reason. You need
# the network and the backpropagation of notebook 03. The symbols, and the paper's own names for
# them, are on [one page](../docs/notation.md).

# %% tags=["parameters"]
seed = 0
n_seeds = 20  # small: 2
n_few_seeds = 6  # small: 1
n = 200  # small: 100
n_large = 1000  # small: 200
epochs = 60_000  # small: 300
numpy_epochs = 500  # small: 20

# %%
import numpy as np
import pandas as pd
from IPython.display import display

from neuraldensity import mlp
from neuraldensity.companion.claims import OURS, Claim, audit_seeds, over_seeds
from neuraldensity.companion.lessons.soft_constrained import explorers, figures, runs, study
from neuraldensity.companion.style import about, show, table
from neuraldensity.companion.verdicts import closing_table
from neuraldensity.papers.soft_constrained import IMPORTANCE, Settings, soft_constrained_mlp

# %% [markdown]
# ## The targets and the network
#
# The data are 200 draws from the three peaks of [notebook 01](01_data.ipynb). They lie in the
# interval $S = (-0.5, 0.7)$, whose length is $V(S) = 1.2$.
#
# Again we make up a target for each point, but now with no window to choose. Grow an interval
# around $x_i$ until it holds $k_n = \lfloor k_1 \sqrt{n} \rfloor$ *other* points, and call its
# radius $r(x_i)$. It holds a share $k_n / n$ of the data in a length $2 r(x_i)$, so the density
# there is about
#
# $$y_i = \frac{k_n / n}{2\, r(x_i)}.$$
#
# This is the kn-NN estimate of [notebook 02](02_baselines.ipynb). The paper takes $k_1 = 2$, so
# $k_n = 28$.


# %%
def knn_targets(x, k1):
    kn = int(k1 * np.sqrt(len(x)))
    distances = np.sort(np.abs(x[:, None] - x), axis=1)  # column 0 is the point itself
    return (kn / len(x)) / (2 * distances[:, kn])


low, high = -0.5, 0.7
volume = high - low
x = runs.sample(n, seed)
y = knn_targets(x, k1=2)

# %%
show(
    figures.targets(x, y),
    "trentin2016_targets",
    "The nearest-neighbour targets. They find the three peaks, but are too high in the valleys, "
    "where an interval has to reach a peak to collect its neighbours.",
)

# %% [markdown]
# The network is that of notebook 03, with $M = 12$ hidden units and one addition. Each hidden
# unit's input is divided by a constant $\kappa = 0.1$, which the paper calls its *smoothness*. That
# makes every step ten times steeper, so that small weights can draw narrow peaks. In
# backpropagation it only adds a factor $1 / \kappa$ to each hidden unit's delta.

# %%
show(
    figures.diagram(),
    "trentin2016_network",
    "The network of the 2016 paper. Its output f is no longer the estimate itself. The estimate is "
    "f divided by its integral I, so it depends on the output at every point of S.",
)

# %%
hidden, kappa = 12, 0.1
start = np.append(np.random.default_rng(seed).uniform(-0.5, 0.5, 3 * hidden + 1), 1.0)


def logistic(z):
    return 1 / (1 + np.exp(-z))


def network(points, w):
    """The output f, at one point or at an array of them."""
    (u, b, v), c, amplitude = w[:-2].reshape(3, -1), w[-2], w[-1]
    return amplitude * logistic(logistic((np.multiply.outer(points, u) + b) / kappa) @ v + c)


def output_and_gradient(point, w):
    """f at one point, and its derivative for each weight, as in notebook 03."""
    (u, b, v), c, amplitude = w[:-2].reshape(3, -1), w[-2], w[-1]
    a = logistic((u * point + b) / kappa)
    s = logistic(v @ a + c)
    delta = amplitude * s * (1 - s)
    deltas = delta * v * a * (1 - a) / kappa
    return amplitude * s, np.concatenate([deltas * point, deltas, delta * a, [delta, s]])


# %% [markdown]
# ## Two demands on one network
#
# Let $I = \int_S f(x)\, dx$ be the area under the output, so that $\hat p = f / I$ is a density.
# We ask two things at each data point $x$: that $\hat p(x)$ be near its target $y$, and that $I$ be
# near one. The paper's Eq. 1 adds the two misses, with a strength $\rho$ for the second:
#
# $$C = \underbrace{\tfrac12 \bigl(y - \hat p(x)\bigr)^2}_{\text{shape}}
# + \underbrace{\tfrac{\rho}{2}\, (1 - I)^2}_{\text{area}}.$$
#
# The constraint is *soft* because a wrong area is fined, and not forbidden. For gradient descent we
# need the derivative of each term for each weight $w$.
#
# **The shape (Eq. 2).** A weight changes both the top and the bottom of $\hat p = f / I$. By the
# quotient rule,
#
# $$\frac{\partial \hat p}{\partial w}
# = \frac{1}{I} \frac{\partial f}{\partial w} - \frac{f}{I^2} \frac{\partial I}{\partial w}
# = \frac{1}{I} \left( \frac{\partial f}{\partial w}
# - \hat p\, \frac{\partial I}{\partial w} \right),$$
#
# and the first term's derivative is $-(y - \hat p)$ times this.
#
# **The area (Eq. 3).** The second term's derivative is $-\rho\, (1 - I)\, \partial I / \partial w$.
#
# **The step.** Add the two, and go the other way, with a step size $\eta$:
#
# $$\Delta w = \eta\, \frac{y - \hat p}{I}
# \left( \frac{\partial f}{\partial w} - \hat p\, \frac{\partial I}{\partial w} \right)
# + \eta\, \rho\, (1 - I)\, \frac{\partial I}{\partial w}.$$
#
# In words: if the estimate is too low at $x$, raise the output there, and lower it everywhere to
# pay for that. And if the area is too small, raise the output everywhere.
#
# Backpropagation gives $\partial f / \partial w$. What is new is $I$ and its derivative. Since $S$
# does not depend on the weights, we may differentiate under the integral sign:
#
# $$\frac{\partial I}{\partial w} = \int_S \frac{\partial f}{\partial w}\, dx.$$
#
# A computer finds both integrals as sums. A *rule* chooses $m$ points $\dot x_\ell$, and gives each
# a weight $\omega_\ell$, the length of $S$ that it stands for:
#
# $$I \approx \sum_{\ell=1}^{m} \omega_\ell\, f(\dot x_\ell), \qquad
# \frac{\partial I}{\partial w} \approx
# \sum_{\ell=1}^{m} \omega_\ell\, \frac{\partial f}{\partial w}(\dot x_\ell).$$
#
# The plainest rule cuts $S$ into equal cells and takes their midpoints. A rule with fixed points,
# like this one, is called *quadrature*.


# %%
def integrals(w, points, omega):
    """I, and its derivative for each weight."""
    outputs, gradients = zip(*(output_and_gradient(point, w) for point in points))
    return omega @ outputs, omega @ gradients


def midpoint_rule(*_):
    """This rule ignores its arguments. Later rules will look at the network."""
    m = 40
    return low + volume * (np.arange(m) + 0.5) / m, np.full(m, volume / m)


# %% [markdown]
# The paper draws its points once an epoch. It does not say whether it sums over them again after
# each step, and we assume not: the steps are tiny, so the integrals are held fixed through the
# epoch. Here is the whole training loop. After each epoch it also brings $I$ up to date, to
# first order, for a rule that we shall meet later.


# %%
def train(w, x, y, rule, epochs, eta, rho):
    """The weights at the start, and after each epoch."""
    rng, history = np.random.default_rng(seed), [w]
    integral, _ = integrals(w, *midpoint_rule())
    for t in range(1, epochs + 1):
        integral, slope = integrals(w, *rule(w, t / epochs, integral, rng))
        for point, target in zip(x, y):
            output, gradient = output_and_gradient(point, w)
            estimate = output / integral
            shape = (target - estimate) / integral * (gradient - estimate * slope)  # Eq. 2
            area = rho * (1 - integral) * slope  # Eq. 3
            w = w + eta * (shape + area)
        integral += slope @ (w - history[-1])
        history.append(w)
    return history


# %% [markdown]
# The paper trains for 60,000 epochs, which would take NumPy minutes. For a first look we hurry,
# with settings of our own and a head start: steep hidden units, spread evenly over $S$.

# %%
steepness, places = np.full(hidden, 6.0), np.linspace(-0.4, 0.6, hidden)
head_start = np.concatenate([steepness, -steepness * places, np.zeros(hidden + 1), [1.0]])
history = train(head_start, x, y, midpoint_rule, numpy_epochs, eta=0.004, rho=0.1)
show(
    figures.learning(network, history, x, y),
    "trentin2016_learning",
    "Your network learns, in a short run with quadrature. Left: the output starts flat, and "
    "grows peaks. Right: meanwhile the penalty draws its area towards one.",
)

# %% [markdown]
# So the criterion works. Remember that: it is the alibi of Eqs. 1 to 3.
#
# ## The paper's idea: let the network choose the points
#
# A grid is hopeless with many variables: 40 points a side in ten dimensions makes $10^{16}$, nearly
# all of them where the density is nil. The paper's own contribution is to use *random* points, and
# to let the network say where they should fall. It has four parts.
#
# **An average for an integral (Eq. 4).** The mean height of $f$ over $S$ is $I / V(S)$. So average
# $f$ over $m = 200$ random points, and multiply by the length. This is *Monte Carlo* integration:
#
# $$I \approx \frac{V(S)}{m} \sum_{\ell=1}^{m} f(\dot x_\ell), \qquad \text{that is,} \quad
# \omega_\ell = \frac{V(S)}{m}.$$
#
# **Points that follow the network (Eq. 5).** Each point is uniform on $S$ with probability
# $\varepsilon$, and is otherwise drawn from the estimate itself. The points' density is then
#
# $$p_u(x) = \frac{\varepsilon}{V(S)} + (1 - \varepsilon)\, \hat p(x).$$
#
# **Trust that grows (Eq. 6).** An untrained network is a poor guide, so $\varepsilon$, which the
# paper calls alpha, starts near one. In epoch $t$ of $T$, with $\theta = 0.07$, it is
#
# $$\varepsilon(t) = \frac{1}{1 + e^{(t / T - 1/2) / \theta}}.$$

# %%
show(
    figures.schedule(theta=0.07),
    "trentin2016_fig1",
    "Eq. 6, the subject of the paper's Fig. 1. The points are uniform for the first quarter of "
    "training, and come from the network for the last quarter.",
)

# %% [markdown]
# **A way to draw from a network (Eq. 7).** We can evaluate $f$, but how do we draw points with
# density $f / I$? The *Metropolis-Hastings* algorithm takes a random walk, called a *chain*:
#
# 1. From the present point $x$, propose a jump to a random point $x'$.
# 2. If $f(x') \ge f(x)$, go there. If not, go there with probability $f(x') / f(x)$, and otherwise
#    stay. Outside $S$ the density is zero, so a jump out of $S$ is always refused.
# 3. Record where you are, whether you moved or not, and repeat.
#
# Why does that work? Let $q(x' \mid x)$ be the density of the proposal, and suppose that the
# walker's place already has the density $f / I$. Then the traffic from $x$ to $x'$ is
#
# $$\frac{f(x)}{I}\; q(x' \mid x)\; \min\!\left(1, \frac{f(x')}{f(x)}\right)
# = \frac{q(x' \mid x)}{I}\, \min\bigl(f(x), f(x')\bigr).$$
#
# If a jump is as likely as its reverse, this is unchanged when $x$ and $x'$ are swapped. The
# traffic between any two places balances, so the density stays as it is. A walker that starts
# anywhere drifts towards that balance, and we discard its first 500 steps, the *burn-in*. Notice
# that the walk uses only ratios of $f$, and never needs $I$.
#
# The paper's jumps have a logistic density, with a scale $\sigma_q = 9$:
#
# $$q(x' \mid x) = \frac{1}{\sigma_q}\, s'\!\left(\frac{x' - x}{\sigma_q}\right).$$
#
# This bell is the slope of our step $s$. So to draw a jump, take a uniform number between 0 and 1,
# undo $s$, and multiply by $\sigma_q$.


# %%
def chain(w, count, sigma, burn_in, rng):
    """`count` points whose density is proportional to the network's output."""
    state = rng.uniform(low, high)
    height, states = network(state, w), []
    for _ in range(burn_in + count):
        uniform = rng.random()
        proposal = state + sigma * np.log(uniform / (1 - uniform))  # Eq. 7
        if low <= proposal <= high:
            proposed_height = network(proposal, w)
            if rng.random() <= proposed_height / height:
                state, height = proposal, proposed_height
        states.append(state)
    return states[burn_in:]


# %%
def uniform_share(progress, theta=0.07):
    return 1 / (1 + np.exp((progress - 0.5) / theta))  # Eq. 6


def draw_points(w, share, rng, sigma=9.0, burn_in=500, m=200):
    """Eq. 5: a random number of the points stay uniform, and the chain replaces the rest."""
    uniform = np.sum(rng.random(m) < share)
    states = chain(w, m - uniform, sigma, burn_in, rng)
    points = rng.uniform(low, high, m)
    points[uniform:] = states
    return points


def printed_rule(w, progress, integral, rng):
    points = draw_points(w, uniform_share(progress), rng)
    return points, np.full(len(points), volume / len(points))  # Eq. 4


# %% [markdown]
# You now have every equation of the paper. The package has the same algorithm, compiled, and its
# `Settings` are the paper's. Given the same random numbers, the two should take the same steps. We
# squeeze the whole schedule into ten epochs and compare.


# %%
def assert_same_steps(rule, settings):
    yours = train(start, x, y, rule, settings.epochs, settings.learning_rate, settings.rho)[-1]
    compiled = mlp.Network(
        np.array([1, hidden, 1]), start.copy(), smoothness=kappa, output=mlp.AMPLITUDE
    )
    box, rng = np.array([[low, high]]), np.random.default_rng(seed)
    soft_constrained_mlp(x[:, None], 2, compiled, box, settings, rng)
    np.testing.assert_allclose(compiled.weights - start, yours - start, rtol=1e-4, atol=1e-7)
    print(f"After {settings.epochs * n:,} steps, the package has the same weights as you.")


assert_same_steps(printed_rule, Settings(epochs=10))

# %% [markdown]
# ## The case of the missing area
#
# The paper trains for 60,000 epochs, with $\eta = 0.000125$ and $\rho = 0.01$. Our copy has lost
# its pictures, but its text is a precise witness. It says three things:
#
# 1. The integral starts at 0.53, rises quickly, and lies mostly within $1 \pm 0.25$ for the first
#    half of training.
# 2. In the second half, as the network takes over the drawing of points, the integral becomes
#    markedly steadier, and settles close to one.
# 3. The final curve follows the three peaks, and its integral is 1.07.
#
# Here is the same experiment, run by the package from your `start`. We can also do what training
# cannot, and measure the *exact* integral on a fine grid.

# %%
printed = {"epochs": epochs}
printed_run = runs.paper_run(x, seed, **printed)
show(
    figures.case(printed_run, "As printed"),
    "trentin2016_as_printed",
    "The experiment of the paper's Figs. 4 and 5, as printed. The integral falls out of the band "
    "at once, and grows noisier in the second half. The output ends too low, with raised tails.",
)

# %% [markdown]
# All three statements fail. The integral goes down instead of up, it gets noisier instead of
# calmer, and it ends far from one. We take the symptoms in the order in which they appear, and
# change one thing at a time.
#
# ### First clue: the area collapses early
#
# It is tempting to blame the chain. But in the first quarter of training nearly all the points are
# uniform, and the figure shows that training knows the integral well. It sees the area shrinking,
# and lets it shrink. Why?
#
# The shape term wants peaks that are several times higher than the valleys. Near the top of the
# output's step, $s(z)$ is flat and allows no such contrast. Near the bottom, $s(z) \approx e^z$,
# and any contrast is easy. So descent slides $z$ down the step, and the area goes with it. The
# shape term does not mind, since $f / I$ is the same at any scale.
#
# A larger amplitude $\lambda$ would make up for that. Put $\partial f / \partial \lambda =
# f / \lambda$ and $\partial I / \partial \lambda = I / \lambda$ into the step, and the shape term
# cancels exactly. Only the penalty is left to lift $\lambda$, and in an epoch of $n$ steps it gives
#
# $$\Delta \lambda = n\, \eta\, \rho\, \frac{I (1 - I)}{\lambda}
# \;\le\; \frac{n\, \eta\, \rho}{4} \approx 0.00006.$$
#
# The paper does not give the first amplitude. We take 1, which makes the first integral
# $V(S) / 2 = 0.6$ on average, in keeping with its 0.53. The highest target is above 2, so an output
# of the right height needs $\lambda > 2$, and we predict that this takes at least 16,000 epochs.
# The area is $V(S)$ times $\lambda$ times the mean of $s(z)$. Here are the last two:

# %%
table(study.early_course(printed_run), spec=".2f")

# %% [markdown]
# The amplitude creeps up, as predicted, and loses the race. **The penalty is too weak.** Make it
# ten times stronger.

# %%
firmer = printed | {"rho": 0.1}
firmer_run = runs.paper_run(x, seed, **firmer)
show(
    figures.case(firmer_run, "A firmer penalty"),
    "trentin2016_firmer_penalty",
    "With a firmer penalty, the first half is as the paper describes it. The trouble now begins "
    "when the chain takes over, half way through.",
)

# %% [markdown]
# ### Second clue: the noise comes with the chain
#
# Two hundred uniform points gave a steady integral. Two hundred points from the chain give a wild
# one, as if there were far fewer of them. Look at the jumps: their scale is 9, and all of $S$ is
# 1.2 long. Near its centre the proposal's density is $s'(0) / \sigma_q = 1 / 36$, so only
# $1.2 / 36$ of the jumps, one in 30, even land inside $S$. We predict that the 200 points are
# really about half a dozen, each repeated many times.
#
# Here is one chain. Shorten its jumps until it moves freely, and then shorten them too much.

# %%
explorers.chain_explorer(firmer_run.networks[-1], seed)

# %% [markdown]
# **The jumps are far too long.** With very short ones nearly all are accepted, but the chain stays
# near where it began. A scale of 0.2 is enough to hop between peaks. Such a chain soon
# forgets its start, so we also cut the burn-in, which merely saves time.

# %%
short_jumps = {"sigma": 0.2, "burn_in": 50}
moving = firmer | short_jumps
moving_run = runs.paper_run(x, seed, **moving)
show(
    figures.case(moving_run, "Shorter jumps too"),
    "trentin2016_shorter_jumps",
    "With shorter jumps the noise is smaller, and no longer hides a steady error. Training "
    "believes that the integral is one, while the exact integral sinks far below it.",
)

# %% [markdown]
# ### Third clue: training is being lied to
#
# On this sample the rescaled curve happens to be excellent. But the paper promises an output that
# needs no rescaling, and this one is far too low.
#
# The two curves of the integral part company just as $\varepsilon$ falls. The penalty is doing its
# job on the number that it is given, so that number must be wrong. Go back to Eq. 4. The average of
# $f$ is $I / V(S)$ *if the points are uniform*. Ours have the density $p_u$, so the mean of Eq. 4
# is
#
# $$V(S) \int_S f\, p_u\, dx
# = I \left( \varepsilon + (1 - \varepsilon)\; V(S) \int_S \hat p^2\, dx \right),$$
#
# where we have put in Eq. 5, and $f = I \hat p$. It is like judging the height of a country by
# asking mountaineers where they stand. By the end of training $\varepsilon$ is zero, and Eq. 4 is
# too large by the factor $V(S) \int \hat p^2\, dx$. If the penalty holds that at one, the exact
# integral must be one *over* the factor. This is a sharp prediction, so test it.

# %%
output = network(runs.GRID, moving_run.networks[-1].weights)
factor = volume * runs.area((output / runs.area(output)) ** 2)
print(f"The factor is {about(factor)}, so we predict an integral of {about(1 / factor, '.2f')}.")
print(f"The exact integral is {about(runs.area(output), '.2f')}.")

# %% [markdown]
# That is the culprit. **Eq. 4 lacks its importance weights.** Where points are crowded, each should
# stand for less of $S$. There are about $m\, p_u$ of them to a unit of length, so the right weight
# is
#
# $$\omega_\ell = \frac{1}{m\, p_u(\dot x_\ell)}, \qquad \text{for then} \quad
# \mathbb{E} \sum_\ell \omega_\ell\, f(\dot x_\ell) = \int_S \frac{f}{p_u}\, p_u\, dx = I.$$
#
# This is *importance sampling*. For uniform points $p_u = 1 / V(S)$, and it is Eq. 4 again.

# %%
show(
    figures.integral_bias(moving_run, seed),
    "trentin2016_eq4",
    "Both rules on the last network, as the mean and the middle 80% of 100 draws. Eq. 4 as printed "
    "climbs along the predicted line. With weights, given the exact I, it is right throughout.",
)

# %% [markdown]
# ### The weighted chain
#
# The weights need $p_u$, which needs $\hat p = f / I$, and so the very integral that we are after.
# We use the last epoch's value, which `train` has been keeping up to date for this purpose.


# %%
def importance_weights(w, points, share, integral):
    density = share / volume + (1 - share) * network(points, w) / integral  # Eq. 5
    return 1 / (len(points) * density)


def weighted_rule(w, progress, integral, rng):
    share = uniform_share(progress)
    points = draw_points(w, share, rng, **short_jumps)
    return points, importance_weights(w, points, share, integral)


settings = Settings(epochs=10, rho=firmer["rho"], integration=IMPORTANCE, **short_jumps)
assert_same_steps(weighted_rule, settings)

# %% tags=["cover"]
weighted = moving | {"integration": "importance"}
weighted_run = runs.paper_run(x, seed, **weighted)
show(
    figures.case(weighted_run, "The weighted chain"),
    "trentin2016_fig5",
    "With all three changes, the run matches what the text says of Fig. 5. The integral stays near "
    "one, is noisy for half the run, and then settles. The exact integral ends a little high.",
)

# %% [markdown]
# Now the witness's three statements come true, but for the 0.53, which is the luck of the first
# weights. We call this version the **weighted chain**. It keeps the paper's idea whole: the
# criterion, the schedule, and points drawn from the network.
#
# It may well be close to what the author ran. The text calls Eq. 4 importance sampling, and says
# that its variance vanishes at the end. That is true of the weighted sum alone, in which every term
# becomes $f / (m \hat p) = I / m$. So Eq. 4 may simply be misprinted, though we cannot know, and
# that would not explain the other two clues. They could also come from details that the paper
# leaves open, such as the first amplitude.
#
# Replay the runs, and watch the integration points leave their even spread and gather under the
# peaks.

# %%
explorers.epoch_explorer(
    {
        "the weighted chain": weighted_run,
        "shorter jumps, no weights": moving_run,
        "a firmer penalty only": firmer_run,
        "as printed": printed_run,
    }
)

# %% [markdown]
# ### Two loose ends
#
# **The final calm is an illusion.** At $\varepsilon = 0$ every term of the sum is $I / m$, but the
# $I$ in it is our own last value. The rule hands back whatever it is given, and measures nothing.
# So small errors pile up unseen, which is why the exact integral drifts above one while training
# sees a perfect line. Only the uniform points can correct it (Exercise 2), and a gentler schedule,
# with a larger $\theta$, keeps some of them to the end.
#
# **Some starts stall.** On other seeds a run may still lack a peak after 60,000 epochs, or press
# its output flat against the ceiling $\lambda$. Longer steps and a higher first amplitude help.
#
# Neither remedy changes an equation. With both, we speak of the **retuned chain**, and the audit
# tests it beside the other two. All these settings are also keywords of the estimator, as in
# `SoftConstrainedMLP.from_paper(support=(-0.5, 0.7), **retuned)`.

# %%
retuned = weighted | {"theta": 0.25, "amplitude": 4.0, "learning_rate": 0.1 / n}

# %% [markdown]
# Last, try the first clue for yourself. This short run uses quadrature, so the chain plays no part.
# As $\rho$ goes to zero the shape survives, but the output sinks to the floor. With other
# settings you may meet a stalled run, which you can know by its flat top.

# %%
explorers.refit_explorer(x, seed)

# %% [markdown]
# ## Exercises

# %% [markdown]
# **Exercise 1 (on paper).** Show that the factor $V(S) \int_S \hat p^2\, dx$ is at least one, so
# that on average Eq. 4 as printed is never too low. What is the factor if $\hat p$ is uniform on a
# tenth of $S$? And with five variables, if it fills a tenth of the range of each?
#
# <details><summary>Solution</summary>
#
# A square has no negative integral. Expand one, and use $\int_S \hat p\, dx = 1$:
#
# $$0 \le \int_S \left( \hat p - \frac{1}{V(S)} \right)^2 dx
# = \int_S \hat p^2\, dx - \frac{1}{V(S)}.$$
#
# So the factor is at least one, and equals one only for a flat estimate. On a tenth of $S$,
# $\hat p = 10 / V(S)$, and the factor is 10. With five variables it is $10^5$. The error is worst
# for concentrated densities of many variables, the very case that the chain was meant for.
#
# </details>

# %% [markdown]
# **Exercise 2.** Freeze the weighted chain's last network, and start from a guess of $I$ that is
# twice too large. Apply the weighted rule 40 times, feeding each answer back as the next guess. Do
# it with $\varepsilon = 0$ and with $\varepsilon = 0.2$. Which finds the true integral?
#
# <details><summary>Solution</summary>
#
# With no uniform points the wrong guess comes back unchanged, for ever. With a fifth of them, each
# round removes about a fifth of the error.
#
# ```python
# w, rng = weighted_run.networks[-1].weights, np.random.default_rng(seed)
# exact, _ = integrals(w, *midpoint_rule())
#
#
# def settle(share):
#     guess = 2 * exact
#     for _ in range(40):
#         points = draw_points(w, share, rng, **short_jumps)
#         guess = importance_weights(w, points, share, guess) @ network(points, w)
#     return guess / exact
#
#
# blind, corrected = settle(0.0), settle(0.2)
# print(blind, corrected)
# assert abs(blind - 2) < 1e-9 and abs(corrected - 1) < 0.15
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** Even the weighted chain's valleys are too shallow. Is the network to blame, or its
# targets? Carry on from its last weights for 200 epochs with the midpoint rule, once with the same
# targets and once with the true density, `runs.TRUTH.pdf(x)`. `runs.error` gives the ISE of a curve
# on `runs.GRID`.
#
# <details><summary>Solution</summary>
#
# The targets. More of the same training changes little, while true targets remove most of the
# error. The kn-NN estimate's error in the valleys is bias, and as in notebook 03, a network
# averages away its teacher's noise but copies its bias.
#
# ```python
# def error_after(targets):
#     w = weighted_run.networks[-1].weights
#     w = train(w, x, targets, midpoint_rule, epochs=200, eta=0.002, rho=0.1)[-1]
#     return runs.error(network(runs.GRID, w))
#
#
# same, true = error_after(y), error_after(runs.TRUTH.pdf(x))
# print(same, true)
# assert true < same / 2
# ```
#
# </details>

# %% [markdown]
# ## The audit
#
# That story was told on one sample. We now test it on fresh ones, each with its own first weights.
# We chose the changes and the thresholds after trials on other seeds, and these played no part in
# that. The audit takes about 2 minutes 20 seconds on two cores.
#
# Every estimate, the baselines too, is rescaled to an area of one over $S$ before we take its
# integrated squared error (ISE). A run that diverges is a result: it misses every threshold.
#
# ### One change at a time
#
# Each row below adds to the row above, and has the same six samples and the same 12 million
# steps. The last row is a control, which replaces the chain by quadrature.

# %%
seeds, few_seeds = audit_seeds(seed, n_seeds), audit_seeds(seed, n_few_seeds)
versions = {"as printed": printed, "weighted chain": weighted, "retuned chain": retuned}
with_quadrature = retuned | {"integration": "quadrature"}
between = {"firmer": firmer, "moving": moving, "quadrature": with_quadrature}
results = pd.concat([study.measure(versions, seeds, n), study.measure_rivals(seeds, n)])
rungs = pd.concat([results.query("seed in @few_seeds"), study.measure(between, few_seeds, n)])

# %%
labels = {
    "as printed": "as printed",
    "firmer": "+ a firmer penalty",
    "moving": "+ shorter jumps",
    "weighted chain": "+ weights: the weighted chain",
    "retuned chain": "+ retuning: the retuned chain",
    "quadrature": "quadrature for the chain",
}
show(
    figures.ladder(rungs, labels),
    "trentin2016_ablations",
    "The story again, with a mark for each seed. Only with the weights does a run learn the peaks "
    "(left) and also end near an integral of one (right). Retuned, the chain matches quadrature.",
)

# %% [markdown]
# The fresh seeds tell the same story. They also show that the lesson's excellent curve with no
# weights was luck, and that an integral of one is no merit by itself, for a flat line has it too.
#
# ### Is it more accurate than the classical estimates?
#
# The paper's baselines are kn-NN and a Parzen window of width $1 / \sqrt{n}$. We add a window with
# a cross-validated width, which the paper does not try.

# %%
shown = ["kn-NN", "Parzen", "tuned Parzen", *versions]
show(
    figures.estimates(results["curve"].xs(seeds[0], level="seed")[shown].to_dict()),
    "trentin2016_fig4",
    "The experiment of the paper's Figs. 3 and 4 on the first fresh sample, with the truth in "
    "black. Top: the baselines. Bottom: the networks, which smooth the kn-NN estimate.",
)

# %%
errors = results["ISE"].unstack("method")
table(study.summary(errors[shown]), spec=".2g")


# %%
def three_verdicts(statement, values, **test):
    """A claim as printed, and with each chain. `values` has an entry for each version."""
    claim = Claim(statement, values=values["as printed"], **test)
    changes = {
        "weighted chain": "the weighted chain: weights in Eq. 4, a firmer penalty, shorter jumps",
        "retuned chain": "the retuned chain: also a gentler schedule, higher start, longer steps",
    }
    return [claim, *(claim.with_change(text, values[name]) for name, text in changes.items())]


more_accurate = three_verdicts(
    "The MLP is much more accurate than Parzen and kn-NN",
    errors.div(errors[["kn-NN", "Parzen"]].min(axis=1), axis=0),
    source="Trentin 2016, Fig. 4",
    statistic="its ISE over that of the better of those two",
    at_most=0.8,
)
display(*more_accurate)

# %% [markdown]
# ### Does it integrate to one?

# %%
unit_area = three_verdicts(
    "The network's integral ends close to one",
    results["integral"],
    source="Trentin 2016, Section 3",
    statistic="the exact integral",
    at_least=0.9,
    at_most=1.1,
)
display(*unit_area)

# %% [markdown]
# ### Does it capture the skew?
#
# Each true peak rises steeply and falls slowly. The paper says that the Parzen window misses this,
# and that the network follows it in the first two peaks. As in notebook 02, a peak's *lean* is its
# width on the right over its width on the left, less one, at 70% of its height. Here is the share
# of the true lean that each estimate keeps, averaged over those two peaks. A peak that does not
# fall to 70% on both sides has no lean, and counts as a miss.

# %%
leans = results["lean kept"].unstack("method")[shown]
quartiles = {"lower quartile": 0.25, "median": 0.5, "upper quartile": 0.75}
lean_table = pd.DataFrame({name: leans.quantile(level) for name, level in quartiles.items()})
lean_table["seeds with two such peaks"] = leans.count()
table(lean_table.rename_axis("share of the lean kept"), spec=".2f")

# %% [markdown]
# The paper has a point. Where they find both peaks, the two chains typically keep nearly all of
# the lean, and the windows under half. But the quartiles are far apart, most of all for the jagged
# kn-NN estimate. With 60 to 90 points to a peak, the lean of any one estimate is largely the luck
# of its sample. One picture could not have settled this, and our 20 seeds do not settle it either.
#
# ### A larger sample
#
# The paper repeats the run on 1,000 points, with nothing else changed. The retuned chain's step
# size shrinks with $n$, and is now close to the paper's. These runs are slow, so they get six
# seeds, and a verdict needs all six.

# %%
larger = versions | {"retuned chain": retuned | {"learning_rate": 0.1 / n_large}}
large = pd.concat(
    [study.measure(larger, few_seeds, n_large), study.measure_rivals(few_seeds, n_large)]
)
show(
    figures.estimates(large["curve"].xs(seeds[0], level="seed")[shown].to_dict()),
    "trentin2016_fig6",
    "The experiment of the paper's Fig. 6, with 1,000 points and the truth in black. More data do "
    "not rescue the printed algorithm. A flat top is a run that has stalled against its ceiling.",
)

# %%
large_errors = large["ISE"].unstack("method")
table(study.summary(large_errors[shown]), spec=".2g")

# %% [markdown]
# With more data both chains are more accurate than before, unless they stall. But the paper's
# Parzen window gains more, because its width of $1 / \sqrt{n}$ happens to be nearly right at this
# size. We read "accurate" as no worse than that window, which is a hard test.
#
# ### Why not learn the cumulative distribution?
#
# There is an easier way to give a network targets. The cumulative distribution function $F(x)$ is
# the probability of a value up to $x$, so its target at a data point is simply the share of the
# sample below that point. Train on those, and the slope of the output is a density.
#
# The paper rejects this route, because a good fit to $F$ need not have a good slope. Add a ripple
# of height 0.01 and wavelength 0.01 to $F$. You could hardly see it, yet it changes the slope by up
# to $2\pi$, and can make it negative. Does that happen in practice? We train the same network on
# $F$ by plain backpropagation, for a tenth of the epochs.

# %%
show(
    figures.cdf_and_slope(study.cdf_curve(seeds[0], n, epochs // 10)),
    "trentin2016_cdf",
    "The route that the paper's introduction rejects. A network fits the cumulative distribution "
    "(left). Its slope (right) is the estimate, and nothing keeps that above zero.",
)

# %%
by_cdf = pd.DataFrame(over_seeds(study.measure_cdf, seeds, n=n, epochs=epochs // 10))
print(f"The slope is somewhere negative in {sum(by_cdf['lowest slope'] < 0)} of {n_seeds} seeds.")
print(f"Its median ISE is {about(by_cdf['ISE'].median(), '.2g')}.")

# %% [markdown]
# So the slope can be negative, as the paper warns. The wild ripples do not appear, though, because
# twelve smooth units cannot make them. On this density the slope is about as accurate as the
# retuned chain, for far less work.
#
# ### The package's default
#
# `SoftConstrainedMLP()` with no arguments is meant for use on any data, and is not the paper's
# algorithm. It starts from Eq. 1 with quadrature, but treats all the points at once, by the
# *Levenberg-Marquardt* method. That pretends that each miss is linear in the weights, and solves
# the resulting least-squares problem, with a brake on long steps. Tens of such steps replace
# thousands of epochs.
#
# It also alters the criterion. It weighs relative errors, it raises the targets by a fifth, and at
# the end it solves for the output's bias that makes the integral one. So its area is no evidence
# for the soft constraint. [The manual](../docs/trentin.md) lists each departure and its reason.

# %%
sizes = {f"{n:,} points": results, f"{n_large:,} points": large}
show(
    figures.estimates({name: each["curve"]["default", seeds[0]] for name, each in sizes.items()}),
    "trentin2016_default",
    "The package's default on the same two samples, with the truth in black. It is told neither "
    "the interval S nor any setting.",
)

# %%
medians = pd.DataFrame(
    {name: each["ISE"].groupby("method").median() for name, each in sizes.items()}
)
table(
    medians.loc[["tuned Parzen", "retuned chain", "default"]].rename_axis("median ISE"), spec=".2g"
)

# %% [markdown]
# At both sizes the default is ahead of the retuned chain, and about level with the tuned window.
#
# ### Two variables
#
# The chain is meant for several variables, a case that the paper leaves for later. We keep the
# three peaks in one variable, and let a second follow a wave. There are 500 points, and the on-line
# runs get a third of the epochs. The peaks are four times as high, and the settings above do not
# carry over: with them the chain collapses to a flat sheet. We use the best that a few trials
# found, which include updating $I$ to first order after every step.

# %%
n_plane = n_large // 2
steadier = {"rho": 3.0, "amplitude": 15.0, "learning_rate": 0.02 / n_plane, "track_integral": True}
steadier["epochs"] = epochs // 3
in_the_plane = {"chain": retuned | steadier, "quadrature": with_quadrature | steadier}
planes = over_seeds(study.plane_estimates, few_seeds, n=n_plane, variants=in_the_plane)
show(
    figures.plane(planes[0]),
    "trentin2016_two_variables",
    "A density of two variables, and five estimates of it on one colour scale. Look for the three "
    "peaks: an on-line run that stalls merges them, or is flat.",
)

# %%
plane_errors = pd.DataFrame(planes).map(study.plane_error)
table(study.summary(plane_errors).astype(float), spec=".2g")  # rounding can tip a run over

# %% [markdown]
# The equations carry over, but on-line training is fragile here. Its typical run is behind the
# Parzen windows, and the chain can diverge, which the table shows as an infinite error. The default
# is level with the windows. We have not seen the chain earn its keep in the setting that it was
# made for.
#
# ### All the verdicts

# %%
last_network, paper_settings = weighted_run.networks[-1], Settings()
eq4 = np.array(
    [study.integral_estimates(each, last_network, 0.0, paper_settings) for each in seeds]
)
closing_table(
    *more_accurate,
    *unit_area,
    *three_verdicts(
        "The estimate is smooth, and follows the form of the density",
        results["peaks"],
        source="Trentin 2016, Fig. 4",
        statistic="its number of peaks",
        at_least=3,
        at_most=3,
    ),
    *three_verdicts(
        "The estimate follows the skew of the first two peaks",
        leans,
        source="Trentin 2016, Fig. 4",
        statistic="share of their lean that it keeps",
        at_least=0.5,
    ),
    *three_verdicts(
        "In the first half of training, the estimated integral lies mostly within 1 ± 0.25",
        results["in band"],
        source="Trentin 2016, Fig. 5",
        statistic="share of those epochs in that band",
        at_least=0.5,
    ),
    *three_verdicts(
        "In the second half, the estimated integral becomes markedly steadier",
        results["late noise"],
        source="Trentin 2016, Fig. 5",
        statistic="its noise from epoch to epoch in the last quarter, over that in the first half",
        at_most=0.5,
    ),
    *three_verdicts(
        "With 1,000 points the estimate is accurate",
        large_errors.div(large_errors["Parzen"], axis=0),
        source="Trentin 2016, Fig. 6",
        statistic="its ISE over that of the paper's Parzen window",
        at_most=1,
    ),
    Claim(
        "The error of Eq. 4 vanishes once the points follow the network",
        source="Trentin 2016, Section 2",
        statistic="its relative error on a trained network, with no uniform points",
        values=np.abs(eq4[:, 0] - 1),
        at_most=0.1,
    ),
    Claim(
        "The slope of a network that has learnt the cumulative distribution can be negative",
        source="Trentin 2016, Section 1",
        statistic=f"the lowest slope in any of {n_seeds} runs",
        values=by_cdf["lowest slope"].min(),
        at_most=0,
    ),
    Claim(
        "The estimates and the learning curve are as pictured",
        source="Trentin 2016, Figs. 4-6",
        untestable="our copy has lost the pictures, so we test only what the text says of them",
    ),
    Claim(
        "The retuned chain beats a Parzen window with a tuned width",
        source=OURS,
        statistic="its ISE over that window's",
        values=errors["retuned chain"] / errors["tuned Parzen"],
        at_most=1,
    ),
)

# %% [markdown]
# ## What we found
#
# - **As printed, the algorithm does not give the paper's result.** The penalty is too weak to lift
#   the amplitude, the chain hardly moves, and Eq. 4 overestimates the integral by a factor that we
#   could predict.
# - **The paper's idea is sound.** With importance weights, a firmer penalty and shorter jumps, the
#   integral behaves as the text describes, and typically ends near the paper's 1.07.
# - On 200 points, that weighted chain is much more accurate than the paper's baselines on only half
#   the samples. Retuned, it is so on most. On 1,000 points neither is ahead of the paper's window.
# - Both chains tend to keep the peaks' skew, though not reliably enough for a verdict.
# - A Parzen window with a tuned width, which the paper does not try, is more accurate still.
#
# Both of Trentin's networks imitate another estimator, and inherit its bias.
# [Notebook 09](09_beyond_the_papers.ipynb) trains on the likelihood instead.

# %% [markdown] tags=["navigation"]
# ---
# [← Previous: 03 parzen neural network](03_parzen_neural_network.ipynb) ·
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual) ·
# [Next: 05 gbpn mixtures →](05_gbpn_mixtures.ipynb)
