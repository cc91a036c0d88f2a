# %% [markdown]
# # The baselines: Parzen windows and nearest neighbours
#
# **What is wrong with the classical density estimators, that anyone should want a neural one?**
# Trentin lists their faults in both papers, and draws two of them in Fig. 3 of the 2016 paper. We
# redraw that figure, measure each fault, and ask how much of it a better setting would cure.

# %% tags=["parameters"]
seed = 0
n_seeds = 20  # small: 2
n = 200
n_exponential = 100

# %%
import numpy as np
import pandas as pd

from neuraldensity import KNNDensity, ParzenWindow
from neuraldensity.companion.claims import Claim, over_seeds
from neuraldensity.companion.lessons.baselines import figures, study
from neuraldensity.companion.lessons.baselines.explorers import baselines_explorer
from neuraldensity.companion.style import show, table
from neuraldensity.distributions import exponential, fisher_tippett

seeds = range(seed, seed + n_seeds)

# %% [markdown]
# ## Two ways to count
#
# If 3 of 6 points lie in an interval of width 1, the density there is about $(3/6)/1$. Both
# estimators are that fraction. The **Parzen window** fixes the width and counts the points. The
# **$k_n$-nearest-neighbour** estimate (kn-NN) fixes the count and measures the width.

# %%
few = np.array([0.7, 1.13, 1.52, 1.96, 3.21, 4.05])
show(
    figures.two_ideas(few, h=0.3, at=1.46, count=3),
    "baselines_two_ideas",
    "The Parzen and kn-NN estimates of six points",
)

# %% [markdown]
# Parzen's count may be soft: a *window* $\varphi$, here a Gaussian, gives near points more say than
# far ones. Its width $h$ is the *bandwidth*. For kn-NN, $r(x)$ is the distance to the $k_n$-th
# nearest point, and $k_n = \lfloor k \sqrt{n} \rfloor$.
#
# $$\hat p_{\text{Parzen}}(x) = \frac{1}{n} \sum_{i=1}^{n} \frac{1}{h}
# \varphi\left(\frac{x - x_i}{h}\right) \qquad
# \hat p_{\text{kn-NN}}(x) = \frac{k_n / n}{2 r(x)}$$
#
# Each is one line of NumPy. The package computes the same numbers, only faster.

# %%
distances = np.abs(1.46 - few)
parzen = np.mean(np.exp(-0.5 * (distances / 0.3) ** 2) / np.sqrt(2 * np.pi)) / 0.3
knn = (3 / 6) / (2 * np.sort(distances)[3 - 1])
print(f"Parzen: {parzen:.6f} and {ParzenWindow(bandwidth=0.3).fit(few).pdf(1.46):.6f}")
print(f"kn-NN:  {knn:.6f} and {KNNDensity(k=3 / np.sqrt(6)).fit(few).pdf(1.46):.6f}")

# %% [markdown]
# ## The paper's Figure 3
#
# The paper takes $k = 2$ and $h = 1/\sqrt{n}$, textbook rules that ignore the data. Beside them
# stands a **tuned** Parzen window, which the paper does not try. Its bandwidth comes from
# cross-validation: leave out each point in turn, and see how well the others account for it.

# %%
x = fisher_tippett().sample(n, seed)
show(
    figures.figure_3(x),
    "trentin2016_fig3_baselines",
    "Trentin (2016), Fig. 3: the kn-NN and Parzen estimates, beside a tuned Parzen window",
)

# %%
runs = pd.DataFrame(over_seeds(study.figure_3, seeds, n=n))
names = {"knn ISE": "kn-NN", "parzen ISE": "paper's Parzen", "tuned ISE": "tuned Parzen"}
errors = runs[list(names)].rename(columns=names).agg(["median", "min", "max"]).T
table(errors.rename_axis("ISE over the seeds"), exact=list(errors), spec=".3f")

# %% [markdown]
# ### kn-NN is jagged, and is no density
#
# The radius $r(x)$ changes direction whenever one neighbour replaces another, so the curve is all
# corners.

# %%
Claim(
    "The kn-NN estimate is peaky",
    source="Trentin 2016, Fig. 3",
    statistic="number of peaks, where the truth has 3",
    values=runs["knn peaks"],
    at_least=6,
)

# %%
Claim(
    "The kn-NN estimate integrates to more than one",
    source="Trentin 2016, Fig. 3",
    statistic="its integral over (-0.5, 0.7) alone",
    values=runs["knn integral"],
    at_least=1,
)

# %% [markdown]
# Far from the data $r(x)$ is about $|x|$, so the estimate falls like $1/|x|$. That is too slow to
# have a finite area: each tenfold widening of the range adds the same amount again.

# %%
reaches = np.geomspace(0.1, 1e4, 51)
integrals = study.integral_within(KNNDensity(k=2).fit(x), reaches)
show(
    figures.growing_integral(reaches, integrals),
    "baselines_knn_integral",
    "The integral of the kn-NN estimate grows without bound",
)
print(f"The last tenfold adds {integrals[-1] - integrals[-11]:.3f}")
print(f"(kn / n) ln 10 is     {int(2 * np.sqrt(n)) / n * np.log(10):.3f}")

# %% [markdown]
# ### Parzen is a density, but a blurred one

# %%
Claim(
    "The Parzen estimate is a proper density",
    source="Trentin 2016, Fig. 3",
    statistic="its integral",
    values=runs["parzen integral"],
    at_least=0.999,
    at_most=1.001,
)

# %%
Claim(
    "The Parzen estimate misses the skewness of the components",
    source="Trentin 2016, Fig. 3",
    statistic="share kept of the main peak's lean (right width over left width, less one)",
    values=runs["lean kept"],
    at_most=0.5,
)

# %% [markdown]
# Much of that blur comes from the paper's bandwidth, which is as wide as the bumps themselves. It
# matters for what follows: a network that beats this baseline has not yet beaten Parzen's method.

# %%
Claim(
    "The textbook bandwidth 1/sqrt(n) is a fair baseline for the mixture",
    source="assumed in Trentin 2016, Fig. 3",
    statistic="its ISE over that of a cross-validated bandwidth",
    values=runs["parzen ISE"] / runs["tuned ISE"],
    at_most=1.5,
)

# %% [markdown]
# Look for the best settings yourself. The sliders start at the paper's. For the box and
# Epanechnikov windows the bandwidth is the full width, so they need a larger one.

# %%
baselines_explorer(seed)

# %% [markdown]
# ## The five limitations of slide 8
#
# ### It keeps all its data (i and iii)
#
# The estimate is a sum with one term for each point, so the model is the sample. The same is true
# of kn-NN.

# %%
limits = pd.DataFrame(over_seeds(study.limitations, seeds, n=n_exponential))
Claim(
    "The Parzen estimate is not compact, and keeps the whole sample in memory",
    source="Trentin 2006, slide 8 (i, iii)",
    statistic="bytes that the model grows by for each added point (one number takes 8)",
    values=limits["bytes a point"],
    at_least=8,
)

# %% [markdown]
# ### It is fragmented, and overfits (ii)
#
# The slides use the exponential, with $h = h_1/\sqrt{n}$. At their $h_1 = 0.2$ (left), lone points
# get spikes of their own. A tuned window is smooth, at the price of a lower peak.

# %%
show(
    figures.window_forms(exponential().sample(n_exponential, seed), 0.2 / np.sqrt(n_exponential)),
    "trentin2006_slide08_limitations",
    "Trentin (2006), slide 8: a fragmented Parzen estimate, with Gaussian and box windows",
)

# %%
Claim(
    "The Parzen estimate is fragmented",
    source="Trentin 2006, slide 8 (ii)",
    statistic="number of peaks at h1 = 0.2, where the truth only falls",
    values=limits["peaks"],
    at_least=10,
)

# %%
Claim(
    "The Parzen estimate overfits",
    source="Trentin 2006, slide 8 (ii)",
    statistic="mean log-density of its own points at h1 = 0.2, less the truth's",
    values=limits["overfit"],
    at_least=0.1,
)

# %%
print(f"Median peaks: {limits['peaks'].median():.0f}; tuned: {limits['tuned peaks'].median():.0f}")

# %% [markdown]
# ### The window's form matters (iv)
#
# Swap the Gaussian for a box with the same $h$ (middle, above) and the estimate gets far worse.

# %%
Claim(
    "The window's form has a deep influence, at the same h",
    source="Trentin 2006, slide 8 (iv)",
    statistic="ISE with a box over ISE with a Gaussian",
    values=limits["box, same h"],
    at_least=1.5,
)

# %% [markdown]
# But a box of width $h$ has a standard deviation of only $0.29 h$, so that swap changed the width
# too. With equal standard deviations (right, above) the box is still rougher to look at, and about
# as accurate.

# %%
Claim(
    "The window's form has a deep influence, at the same standard deviation",
    source="Trentin 2006, slide 8 (iv)",
    statistic="ISE with a box over ISE with a Gaussian",
    values=limits["box, same spread"],
    at_least=1.5,
)

# %% [markdown]
# ### The bandwidth matters (v)
#
# Back on the mixture, sweep the width of all three windows. Too narrow and the estimate is noise;
# too wide and it is blur. Around the best width the three curves nearly coincide.

# %%
sweeps = pd.DataFrame(over_seeds(study.errors_by_bandwidth, seeds, n=n))
sweeps = {window: np.stack(sweeps[window]) for window in sweeps}
show(
    figures.bandwidth_sweep(sweeps, 1 / np.sqrt(n), runs["tuned h"].median()),
    "baselines_bandwidth",
    "The Parzen estimate's error against its bandwidth, for three windows",
)

# %%
gaussian = sweeps["gaussian"]
best = study.BANDWIDTHS[gaussian.argmin(axis=1)]
off = [np.interp([h / 3, 3 * h], study.BANDWIDTHS, row).min() for h, row in zip(best, gaussian)]
Claim(
    "The Parzen estimate depends heavily on its bandwidth",
    source="Trentin 2006, slide 8 (v)",
    statistic="ISE when h is off by a factor of 3 in the milder direction, over the best ISE",
    values=off / gaussian.min(axis=1),
    at_least=2,
)

# %% [markdown]
# ## One more: edges
#
# Windows near zero spill onto negative values, which are impossible, and the estimate halves just
# where the exponential is highest. Told `support=(0, None)`, `ParzenWindow` folds the spill back.

# %%
show(
    figures.edge(exponential().sample(1000, seed), h=0.12),
    "baselines_edge",
    "Plain windows dip at the edge of the exponential, and reflected ones do not",
)

# %% [markdown]
# ## What we found
#
# - Figure 3 replicates: kn-NN is jagged and has no finite integral, and the paper's Parzen estimate
#   is blurred.
# - Cross-validation cuts Parzen's error by more than half. **That is the baseline to beat.**
# - Of slide 8's limitations, the window's form is mostly its width in disguise, and fragmentation
#   comes from too small a width. Keeping all the data, and having to choose a width, are real.
#
# ## Things to try
#
# 1. In the explorer, find the best bandwidth for 50 points and for 5,000. Does it shrink tenfold,
#    as $1/\sqrt{n}$ says?
# 2. Find the box width that matches the best Gaussian. Is it about 3.5 times the Gaussian's $h$?
# 3. Run `ParzenWindow().fit(np.random.default_rng(0).lognormal(0, 2, 500)).plot()`. Can one
#    bandwidth suit both the peak and the tail?
#
# Next: [a network that learns from Parzen's estimate](03_parzen_neural_network.ipynb).
