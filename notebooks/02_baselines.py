# %% [markdown]
# # The baselines: Parzen windows and nearest neighbours
#
# **What is wrong with the classical density estimators, that anyone should want a neural one?**
# Both of Trentin's networks learn from a classical estimator: one from the Parzen window, the other
# from nearest neighbours. So these two are the networks' teachers as well as their rivals.
#
# You will derive and write both, see why their one setting matters so much, and write the
# cross-validation that chooses it. The audit then measures the faults that the papers find in them.
# [Notebook 01](01_data.ipynb) introduced the densities and the ISE, and
# [one page](../docs/notation.md) lists the symbols.

# %% tags=["parameters"]
seed = 0
n_seeds = 20  # small: 2
n = 200
n_exponential = 100

# %%
import numpy as np
import pandas as pd

from neuraldensity import KNNDensity, ParzenWindow
from neuraldensity.companion.claims import OURS, Claim, audit_seeds, over_seeds
from neuraldensity.companion.lessons.baselines import figures, study
from neuraldensity.companion.lessons.baselines.explorers import baselines_explorer
from neuraldensity.companion.style import show, table
from neuraldensity.companion.verdicts import closing_table
from neuraldensity.distributions import exponential, fisher_tippett

mixture = fisher_tippett()
x = mixture.sample(n, seed)
grid = np.linspace(-0.5, 0.7, 601)
truth = mixture.pdf(grid)


def ise(estimate):
    return np.trapezoid((estimate - truth) ** 2, grid)


# %% [markdown]
# ## Why not just fit a bell curve?
#
# Slide 5 of the 2006 talk maps out what can be learned from data that has no labels. One branch
# asks only which points belong together, as clustering and self-organising maps do. The other asks
# for the density, and divides again.
#
# A *parametric* method assumes a form, such as a Gaussian, and fits its few constants. That is
# efficient if the form is right. If it is wrong, no amount of data helps:

# %%
for size in (100, 10_000, 1_000_000):
    sample = mixture.sample(size, seed)
    standard = (grid - sample.mean()) / sample.std()
    bell = np.exp(-(standard**2) / 2) / (np.sqrt(2 * np.pi) * sample.std())
    print(f"ISE of a Gaussian fitted to {size:,} points: {ise(bell):.2f}")

# %% [markdown]
# A *nonparametric* method assumes no form, and lets the estimate gain detail as the sample grows.
# The histogram is one. The rest of this series is about better ones.
#
# ## From a count to a density
#
# Slides 6 and 7 start from one idea. Take a small region around $x$, of volume $V$. With one
# variable the region is an interval, and $V$ is its length. We can work out the chance that a point
# falls in it in two ways.
#
# 1. It is the area under the density there. If the region is so small that $p$ hardly varies in it,
#    that is about $p(x) \, V$.
# 2. If $k_n$ of our $n$ points fell in it, it is about $k_n / n$.
#
# Set the two equal:
#
# $$\hat p(x) = \frac{k_n / n}{V}$$
#
# If 3 of 6 points lie in an interval of length 1, the density there is about 0.5. The first step
# wants a small region, and the second a region with many points. All the difficulty of density
# estimation is in that conflict.
#
# There are two ways to use the formula. The **Parzen window** fixes $V$ and counts the points. The
# **$k_n$-nearest-neighbour** estimate, kn-NN for short, fixes the count and measures $V$.

# %% tags=["cover"]
few = np.array([0.7, 1.13, 1.52, 1.96, 3.21, 4.05])
show(
    figures.two_ideas(few, h=0.3, places=(1.46, 3.4), count=3),
    "baselines_two_ideas",
    "Two estimates from the same six points. Left: one window on each point, and their sum. "
    "Right: each grey box is just wide enough to hold three points and has an area of 3/6, so it "
    "is tall where they are close. The curve is the height of such a box at every x.",
)

# %% [markdown]
# ## Build the Parzen window
#
# Fix the interval's length at $h$, the *bandwidth*. To write the count as a formula, define a
# *window* $\varphi$ that is 1 between $-1/2$ and $1/2$, and 0 elsewhere. Then
# $\varphi((x - x_i) / h)$ is 1 exactly when $x_i$ lies in the interval around $x$, and the count is
# the sum of these terms:
#
# $$\hat p(x) = \frac{1}{n} \sum_{i=1}^{n} \frac{1}{h} \, \varphi\left(\frac{x - x_i}{h}\right)$$
#
# Now read the formula the other way round. It puts a little box of area $1/n$ on each point, and
# adds the boxes up. Nothing requires a box. If $\varphi$ is any density, each term still has an
# area of $1/n$, so the sum is a density too. The usual choice is the Gaussian, which gives a smooth
# curve, and for which $h$ is each window's standard deviation:
#
# $$\varphi\left(\frac{x - x_i}{h}\right) = \frac{1}{\sqrt{2 \pi}} \, e^{-(x - x_i)^2 / (2 h^2)}$$


# %%
def gaussian(distance):
    return np.exp(-(distance**2) / 2) / np.sqrt(2 * np.pi)


def parzen(at, x, h, window=gaussian):
    distances = (at[:, None] - x) / h  # a row for each place, a column for each point
    return window(distances).mean(axis=1) / h


papers_h = 1 / np.sqrt(n)  # the 2016 paper's choice
assert np.allclose(parzen(grid, x, papers_h), ParzenWindow(papers_h).fit(x).pdf(grid), atol=1e-6)
print(f"h = {papers_h:.3f}, ISE {ise(parzen(grid, x, papers_h)):.3f}")

# %% [markdown]
# The assertion shows that the package's `ParzenWindow` computes the same curve. It is worth drawing
# the formula as a network, because that shows what Trentin objects to.

# %%
show(
    figures.parzen_as_network(),
    "baselines_parzen_network",
    "The Parzen estimate drawn as a network. It has one hidden unit for every point of the "
    "sample, and none of its weights is learned. The next notebook replaces it by a few units.",
)

# %% [markdown]
# ## Build the nearest-neighbour estimate
#
# Now fix the count $k_n$, and widen an interval around $x$ until it holds that many points. If
# $r(x)$ is the distance from $x$ to its $k_n$-th nearest point, the interval has length $2 r(x)$:
#
# $$\hat p(x) = \frac{k_n / n}{2 \, r(x)}$$
#
# As the sample grows, the count should grow, so that it is less noisy. It should also become a
# smaller share of the sample, so that the interval shrinks. The rule
# $k_n = \lfloor k_1 \sqrt{n} \rfloor$ does both, and the 2016 paper takes the constant $k_1 = 2$.


# %%
def nearest_neighbours(at, x, k_1):
    k_n = int(k_1 * np.sqrt(len(x)))
    radius = np.sort(np.abs(at[:, None] - x), axis=1)[:, k_n - 1]
    return k_n / len(x) / (2 * radius)


knn = nearest_neighbours(grid, x, 2)
assert np.allclose(knn, KNNDensity(k=2).fit(x).pdf(grid))
print(f"ISE {ise(knn):.3f}, area on the grid {np.trapezoid(knn, grid):.2f}")
show(
    figures.side_by_side(x, grid, knn, parzen(grid, x, papers_h)),
    "trentin2016_fig3_baselines",
    "The experiment of Trentin (2016), Fig. 3, with the paper's settings. The kn-NN estimate is "
    "jagged and stays high where there are no points. The Parzen estimate is smooth, but it "
    "flattens the peaks and fills the valleys.",
)

# %% [markdown]
# The kn-NN curve is all corners, because $r(x)$ changes direction whenever one neighbour replaces
# another. It is not even a density: its area is above one already, and Exercise 1 shows that over
# the whole line it is infinite. Its merit is that its width adapts to the data, and its values *at
# the points* are good enough to teach a network in [notebook 04](04_soft_constrained_mlp.ipynb).
#
# ## Bias and variance
#
# The Parzen curve looks too blurred. Would a smaller $h$ be better? One sample cannot tell us, so
# imagine drawing many, and making an estimate from each. We know the truth, so we can do just that.

# %%
samples = [mixture.sample(n, seed + repeat) for repeat in range(40)]


def estimates(h):
    return np.array([parzen(grid, sample, h) for sample in samples])


show(
    figures.spread_of_estimates(grid, {h: estimates(h) for h in (0.006, 0.025, 0.1)}),
    "baselines_bias_variance",
    "Parzen estimates from 40 samples, at three bandwidths. A narrow window is right on average, "
    "but varies widely from sample to sample. A wide one gives nearly the same curve every time, "
    "and it is the wrong curve.",
)

# %% [markdown]
# Write $\mathbb{E}$ for the mean over all the samples that could be drawn. At any $x$, split the
# error into the distance from $\hat p$ to its own mean, and from that mean to the truth. Square the
# sum and take the mean. The cross term vanishes, because the first part has a mean of zero:
#
# $$\mathbb{E}\,(\hat p - p)^2
# = (\mathbb{E}\,\hat p - p)^2 + \mathbb{E}\,(\hat p - \mathbb{E}\,\hat p)^2$$
#
# The first term is the square of the **bias**, the gap between the coloured line and the black one.
# The second is the **variance**, which sets the width of the band. We can work out how each depends
# on $h$.
#
# **The bias.** All $n$ terms of the estimate have the same mean, since each point $x_i$ is drawn
# from $p$. That mean is the truth, blurred by the window:
#
# $$\mathbb{E}\,\hat p(x)
# = \int \frac{1}{h} \, \varphi\left(\frac{x - x_i}{h}\right) p(x_i) \, dx_i$$
#
# Only points near $x$ count, so put in Taylor's series,
# $p(x_i) \approx p(x) + (x_i - x) \, p'(x) + \frac{1}{2} (x_i - x)^2 \, p''(x)$. The Gaussian
# window has an area of one, is symmetric, and has a variance of $h^2$. So the three terms give
# $p(x)$, nothing, and the bias:
#
# $$\mathbb{E}\,\hat p(x) - p(x) \approx \frac{h^2}{2} \, p''(x)$$
#
# It is negative on a peak and positive in a valley, as in the picture. It does not depend on $n$.
#
# **The variance.** The estimate is a mean of $n$ independent terms, so its variance is that of one
# term, divided by $n$. A narrow window is usually near zero and occasionally large, so a term's
# variance is nearly its mean square. The same integral with the window squared gives
#
# $$\mathbb{E}\,(\hat p - \mathbb{E}\,\hat p)^2 \approx \frac{p(x)}{n h} \int \varphi^2$$
#
# where $\int \varphi^2$ is a constant, 0.28 for the Gaussian.
#
# **Together.** Integrate both over $x$, and use $\int p = 1$:
#
# $$\mathbb{E}\,\text{ISE} \approx \frac{h^4}{4} \int (p'')^2 + \frac{1}{n h} \int \varphi^2$$
#
# One term rises with $h$ and the other falls. The derivative is zero when
#
# $$h^5 = \frac{\int \varphi^2}{n \int (p'')^2}$$

# %%
widths = np.geomspace(0.004, 0.2, 18)
squared_bias, variance = [], []
for h in widths:
    curves = estimates(h)
    squared_bias.append(ise(curves.mean(axis=0)))
    variance.append(np.trapezoid(curves.var(axis=0), grid))

curvature = np.gradient(np.gradient(truth, grid), grid)
predicted_h = (np.trapezoid(curvature**2, grid) * n * 2 * np.sqrt(np.pi)) ** -0.2
show(
    figures.trade_off(widths, squared_bias, variance, predicted_h, papers_h),
    "baselines_trade_off",
    "The two parts of the error, measured on the 40 samples. Their sum is least close to the "
    "bandwidth that the formula predicts. At the paper's bandwidth nearly all the error is bias.",
)

# %% [markdown]
# So the best bandwidth shrinks very slowly, like $n^{-1/5}$, and it depends on how sharply the
# density bends. The papers' rule is $h = h_1 / \sqrt{n}$, with a constant $h_1$. It does send both
# terms to zero as $n$ grows, which is the sense in which the 2016 paper calls it unbiased. But it
# knows nothing of the density, or even of the units of $x$.
#
# ## Let the data choose: cross-validation
#
# Our formula for $h$ needs $p''$, and if we knew that we would not be estimating $p$. Can we
# estimate the ISE itself from the sample? Expand the square:
#
# $$\text{ISE} = \int \hat p^2 \, dx - 2 \int \hat p \, p \, dx + \int p^2 \, dx$$
#
# - The last term does not depend on $h$. It cannot change which $h$ is best, so drop it.
# - The first term involves only our own estimate, so we can compute it. The integral of the
#   product of two Gaussian windows is one Gaussian, $\sqrt{2}$ times wider, of the distance between
#   their centres. So this term is the mean, over the points, of an estimate with that bandwidth.
# - The middle integral is the mean of $\hat p$ at a *new* point drawn from $p$. We have no new
#   points, but each $x_i$ is new to the estimate made from all the others. Call that the
#   *leave-one-out* estimate, $\hat p_{-i}$.
#
# What remains is the score of *least-squares cross-validation*, and we choose the $h$ that makes it
# smallest:
#
# $$\text{score}(h) = \int \hat p^2 \, dx - \frac{2}{n} \sum_{i=1}^{n} \hat p_{-i}(x_i)$$


# %%
def leave_one_out(x, h):
    windows = gaussian((x[:, None] - x) / h) / h
    np.fill_diagonal(windows, 0)  # no point may vouch for itself
    return windows.sum(axis=1) / (len(x) - 1)


def score(x, h):
    integral_of_square = parzen(x, x, np.sqrt(2) * h).mean()
    return integral_of_square - 2 * leave_one_out(x, h).mean()


candidates = np.geomspace(0.004, 0.2, 60)
scores = np.array([score(x, h) for h in candidates])
tuned_h = candidates[scores.argmin()]

tuned = ParzenWindow().fit(x)  # with no bandwidth given, the package searches the same score
assert np.allclose(leave_one_out(x, tuned.bandwidth_), np.exp(tuned.leave_one_out()), atol=1e-6)
assert abs(score(x, tuned.bandwidth_) - scores.min()) < 0.01
print(f"h = {tuned_h:.3f}, ISE {ise(parzen(grid, x, tuned_h)):.3f}")

# %%
errors = [ise(parzen(grid, x, h)) for h in candidates]
dropped_term = np.trapezoid(truth**2, grid)
show(
    figures.cross_validation(x, candidates, scores + dropped_term, errors),
    "baselines_cross_validation",
    "Left: the score, with the dropped term put back, beside the true ISE. The score never saw "
    "the truth, so its level is off and its valley is displaced. Right: even so, the estimate "
    "that it chooses recovers much of the peaks that the paper's bandwidth flattens.",
)

# %% [markdown]
# The score is right on average, but it is noisy. On this sample it picks a window about twice as
# wide as the best, and the audit shows how it fares on others. We call the result the **tuned**
# Parzen window. The papers do not try it, and it is the baseline that a new method has to beat.
# Keep `leave_one_out` in mind too: its values are the targets that the next notebook's network
# learns.
#
# Now look for the best settings yourself. The sliders start at the paper's. Narrow the bandwidth,
# and watch the Parzen error fall and then rise again. For the box, and for Epanechnikov's window,
# which is the cap of a parabola, $h$ is the full width, so they need a larger one.

# %%
baselines_explorer(seed)

# %% [markdown]
# ## Edges
#
# Our formula for the bias assumed a smooth density, and the exponential jumps at zero. Windows near
# zero spill onto negative values, which are impossible. At zero itself, half of the window looks at
# empty ground, so the estimate is about half the truth however large the sample is.
#
# If we know where the edge is, we can fold the spill back, by adding the estimate's mirror image.
# This is called *reflection*, and it is what `support=(0, None)` asks of the package.


# %%
def reflected(at, x, h):
    return np.where(at >= 0, parzen(at, x, h) + parzen(-at, x, h), 0)


waits, places = exponential().sample(1000, seed), np.linspace(-1, 4, 800)
folded = reflected(places, waits, 0.12)
assert np.allclose(folded, ParzenWindow(0.12, support=(0, None)).fit(waits).pdf(places), atol=1e-6)
show(
    figures.edge(places, parzen(places, waits, 0.12), folded),
    "baselines_edge",
    "Two estimates from 1,000 points of the exponential. Plain windows fall to half the truth at "
    "zero, and put the missing area on negative values. Reflection puts it back.",
)

# %% [markdown]
# ## More than one variable
#
# With $d$ variables, Parzen's region is a cube of volume $V = h^d$, and the window is a product of
# one window for each variable. The kn-NN region is a ball. The formulas are otherwise the same, but
# the variance now goes like $1 / (n h^d)$. In many dimensions a small cube is almost always empty,
# and [notebook 07](07_cysteines.ipynb) meets that problem with $d = 300$.

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (on paper).** Show that the kn-NN estimate has an infinite area. How much does it
# gain, far from the data, each time that the range of integration grows tenfold on both sides?
#
# <details><summary>Solution</summary>
#
# Far away, all the points are at about the same distance, so $r(x) \approx |x|$ and
# $\hat p(x) \approx k_n / (2 n |x|)$. The integral of $1/|x|$ over a tenfold range is $\ln 10$,
# wherever that range starts. The two sides together gain $(k_n / n) \ln 10$ each time, which is
# 0.32 for $k_n = 28$ and $n = 200$, and the sum never ends.
#
# ```python
# far = np.geomspace(100, 1000, 500)
# both_sides = nearest_neighbours(far, x, 2) + nearest_neighbours(-far, x, 2)
# assert np.isclose(np.trapezoid(both_sides, far), 28 / 200 * np.log(10), rtol=0.01)
# ```
#
# </details>

# %% [markdown]
# **Exercise 2.** Write the box window, and pass it to `parzen` with $h = 0.02$. It does much
# worse than the Gaussian. Is the shape to blame? Find a width at which the box does nearly as well.
#
# <details><summary>Solution</summary>
#
# A box of width $h$ has a standard deviation of only $h / \sqrt{12}$, so changing the window also
# narrowed it. Widen it by that factor, about 3.5, and most of the difference goes.
#
# ```python
# def box(distance):
#     return np.abs(distance) <= 0.5
#
#
# smooth = ise(parzen(grid, x, 0.02))
# same_h = ise(parzen(grid, x, 0.02, box))
# same_spread = ise(parzen(grid, x, np.sqrt(12) * 0.02, box))
# print(smooth, same_h, same_spread)
# assert same_h > 2 * smooth and same_spread < 1.3 * smooth
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** Why leave a point out? In the score, replace `leave_one_out(x, h)` by the ordinary
# estimate at the points, `parzen(x, x, h)`. Which bandwidth wins now, and why?
#
# <details><summary>Solution</summary>
#
# The smallest on offer. Each point now sits on top of its own window, of height $\varphi(0)/(n h)$,
# which grows without limit as $h$ shrinks. The score rewards a spike on every point. This is
# overfitting in its purest form.
#
# ```python
# cheating = [
#     parzen(x, x, np.sqrt(2) * h).mean() - 2 * parzen(x, x, h).mean() for h in candidates
# ]
# chosen = candidates[np.argmin(cheating)]
# assert chosen == candidates.min()
# assert ise(parzen(grid, x, chosen)) > 2 * ise(parzen(grid, x, tuned_h))
# ```
#
# </details>

# %% [markdown]
# ## The audit
#
# The audit takes about 5 seconds on two cores. It uses the package's estimators, on seeds that
# played no part in setting the thresholds.
#
# Some of what the papers say is true by construction, and needs no verdict. The Parzen estimate is
# a density, and the kn-NN estimate is not. Both keep the whole sample, and Parzen's has a term for
# every point, which are limitations (i) and (iii) of slide 8. The rest we can measure.
#
# ### Figure 3 of the 2016 paper

# %%
seeds = audit_seeds(seed, n_seeds)
runs = pd.DataFrame(over_seeds(study.figure_3, seeds, n=n))
summary = runs[["kn-NN", "paper's Parzen", "tuned Parzen"]].agg(["median", "min", "max"]).T
table(summary.rename_axis("ISE over the seeds"), exact=list(summary), spec=".3f")

# %% [markdown]
# The paper says that its kn-NN estimate is peaky, and that its Parzen estimate misses the skewness
# of the bumps. To measure skewness we cut the highest peak at 70% of its height, and ask by how
# much it is wider on the right than on the left. We call that its *lean*.

# %%
peaky = Claim(
    "The kn-NN estimate is peaky",
    source="Trentin 2016, Fig. 3",
    statistic="number of peaks, where the truth has 3",
    values=runs["kn-NN peaks"],
    at_least=6,
)
misses_skew = Claim(
    "The Parzen estimate misses the skewness of the components",
    source="Trentin 2016, Fig. 3",
    statistic="the lean of its main peak, over that of the truth's",
    values=runs["lean kept"],
    at_most=0.5,
)
misses_skew

# %% [markdown]
# That is so, but the paper's bandwidth is as wide as the bumps themselves. A network that beats
# this baseline has not yet beaten Parzen's method.

# %%
tuning_helps = Claim(
    "Cross-validation beats the 2016 paper's bandwidth on its mixture",
    source=OURS,
    statistic="ISE at the paper's bandwidth, over that of the tuned window",
    values=runs["paper's Parzen"] / runs["tuned Parzen"],
    at_least=1.5,
)
tuning_helps

# %% [markdown]
# ### Slide 8 of the 2006 talk
#
# Slide 8 says that the Parzen estimate is fragmented (ii), that the form of the window has a deep
# influence on it (iv), and that it depends heavily on the bandwidth (v). The slide has no
# experiment. For the first two we borrow that of slide 12: 100 points of the exponential, with
# $h_1 = 0.2$.

# %%
limits = pd.DataFrame(over_seeds(study.limitations, seeds, n=n_exponential))
show(
    figures.window_forms(exponential().sample(n_exponential, seed), 0.2 / np.sqrt(n_exponential)),
    "trentin2006_slide08_limitations",
    "Limitations (ii) and (iv) of Trentin (2006), slide 8. At slide 12's bandwidth, lone points "
    "get spikes of their own. A box with the same h looks very different, but a box with the same "
    "standard deviation has its spikes in the same places, and of about the same height.",
)

# %%
fragmented = Claim(
    "The Parzen estimate is fragmented",
    source="Trentin 2006, slide 8 (ii)",
    statistic="number of peaks, where the truth has one",
    values=limits["peaks"],
    at_least=10,
)
form_matters = Claim(
    "The form of the window has a deep influence on the estimate",
    source="Trentin 2006, slide 8 (iv)",
    statistic="L1 distance from the box's estimate to the Gaussian's, over the latter's L1 error",
    values=limits["box, same h"],
    at_least=0.5,
)
form_matters

# %% [markdown]
# As Exercise 2 showed, most of that influence is the width in disguise. The closing table repeats
# the test with equal standard deviations. For limitation (v) we go back to the mixture, and sweep
# the width of all three windows.

# %%
sweeps = pd.DataFrame(over_seeds(study.errors_by_bandwidth, seeds, n=n))
sweeps = {window: np.stack(sweeps[window]) for window in sweeps}
show(
    figures.bandwidth_sweep(sweeps),
    "baselines_bandwidth",
    "Limitations (iv) and (v) of Trentin (2006), slide 8. The width changes the error about "
    "tenfold. Up to the best width the three windows nearly coincide.",
)
width_matters = Claim(
    "The Parzen estimate depends heavily on its bandwidth",
    source="Trentin 2006, slide 8 (v)",
    statistic="ISE when h is off by a factor of 3 in the milder direction, over the best ISE",
    values=[study.cost_of_missing(errors, factor=3) for errors in sweeps["gaussian"]],
    at_least=2,
)

# %% [markdown]
# ### All the verdicts
#
# These claims are complaints about the baselines. So here a claim that fails "with a change" is
# good news: the change has cured the fault. Tuning does not reliably bring back the lean, which
# 200 points fix only roughly.

# %%
closing_table(
    peaky,
    misses_skew,
    misses_skew.with_change("a cross-validated bandwidth", runs["lean kept, tuned"]),
    fragmented,
    fragmented.with_change("a cross-validated bandwidth, and reflection", limits["peaks, tuned"]),
    form_matters,
    form_matters.with_change("equal standard deviations", limits["box, same spread"]),
    width_matters,
    tuning_helps,
)

# %% [markdown]
# ## What we found
#
# - Both estimators are one fraction, a share of the points over a volume. Too small a volume gives
#   variance, and too large a one gives bias.
# - The 2016 paper describes its baselines rightly: kn-NN is jagged and no density, and its Parzen
#   estimate is blurred.
# - Cross-validation typically cuts that Parzen estimate's error to a third. **The tuned window is
#   the baseline to beat**, with reflection if the density has an edge.
# - Of slide 8's limitations, the window's form is mostly its width in disguise, and fragmentation
#   comes mostly from too small a width. Keeping all the data, and having to choose a width, are
#   real. They are the case for a network.

# %% [markdown] tags=["navigation"]
# ---
# [← Previous: 01 data](01_data.ipynb) ·
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual) ·
# [Next: 03 parzen neural network →](03_parzen_neural_network.ipynb)
