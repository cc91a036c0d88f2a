# %% [markdown]
# # What is the density of your own data?
#
# This notebook estimates the density of the columns of a file, says how sure the estimate is, finds
# the least likely rows, and checks the estimate against the other estimators. It starts on the
# petals of 150 Iris flowers. The symbols are in [the notation](../docs/notation.md).
#
# The same report comes from a terminal, as [the manual](../docs/your-data.md) describes:
#
# ```sh
# neuraldensity measurements.csv --columns length --out results
# ```

# %% tags=["parameters"]
file = ""  # a CSV, TSV, Excel or Parquet file; if empty, your last upload, or else Iris
columns = []  # all measurements and counts if empty
support = None  # hard bounds, such as (0, 100)
file_format = {}  # such as {"decimal": ","}; the names are those of the command's options
out = ""  # the folder that the Save button offers; results/NAME if empty
seed = 0

# %%
from sklearn.datasets import load_iris

from neuraldensity import NeuralDensity
from neuraldensity.companion.lessons.your_data.desk import open_desk
from neuraldensity.companion.style import figure, show
from neuraldensity.report import page

# %% [markdown]
# ## An example first
#
# A density takes one line to fit. The estimator is `NeuralDensity`, of
# [notebook 09](09_beyond_the_papers.ipynb), and the support says that no petal has a negative size.

# %% tags=["cover"]
petals = load_iris(as_frame=True).data[["petal length (cm)", "petal width (cm)"]]
model = NeuralDensity(support=(0, None), random_state=seed).fit(petals)

fig, ax = figure(size=(6.5, 4.2))
model.plot(ax)
ax.scatter(*petals.to_numpy().T, s=6, color="black", alpha=0.5, lw=0)
show(
    fig,
    "your_data_joint",
    "The joint density of the length and width of Iris petals, with a dot for each flower. Long "
    "petals are also wide, and a gap sets the smallest apart.",
)

# %% [markdown]
# ## Choose the data
#
# Upload a file of up to about 10 MB; for a larger one, set `file` above. Then click a column, or
# hold Ctrl or ⌘ to choose several. With none chosen, every column of measurements or counts is
# used. Leave the other boxes empty until a message asks for one.
#
# The sections down to the Save button follow these controls, so there is no cell to run again.

# %% tags=["nbval-ignore-output"]
desk = open_desk(file, columns, support, file_format, out, seed)
desk.show_controls()

# %% [markdown]
# ## What was read
#
# Read this list before you trust the rest. Every row and column that is left out is accounted for.

# %% tags=["nbval-ignore-output"]
desk.show_section(page.what_was_read)

# %% [markdown]
# ## Each column
#
# The band shows how far the curve could move with another sample of this size. A bump that is small
# beside the band may be chance.

# %% tags=["nbval-ignore-output"]
desk.show_section(page.each_column)

# %% [markdown]
# ## Two columns together
#
# Each curve above ignores the other columns. The model is of all the chosen columns together, and
# for two it is drawn here.

# %% tags=["nbval-ignore-output"]
desk.show_section(page.together)

# %% [markdown]
# ## Quantiles
#
# The estimate's quantiles should be close to the sample's in the middle. In the tails of a small
# sample they lie further out, because the next value can be more extreme than any seen so far.
# They also differ where one rounded value towers over its neighbours, as a petal width of 0.2 does:
# the estimate takes it for a heap, and smooths it.

# %% tags=["nbval-ignore-output"]
desk.show_section(page.quantiles)

# %% [markdown]
# ## The least likely rows
#
# A row can be unusual in one value, which lies far out or in a gap between groups. Or each of its
# values is ordinary, and only their combination is rare. Look here first for typing mistakes, and
# for placeholders such as 9999.

# %% tags=["nbval-ignore-output"]
desk.show_section(page.least_likely)

# %% [markdown]
# ## Would another estimator do better?
#
# The true density is unknown, so the error cannot be measured as in the earlier notebooks. The
# score is instead the mean log-density of rows that the estimator has not seen. kn-NN is absent
# because its estimate is not a density.

# %% tags=["nbval-ignore-output"]
desk.show_section(page.comparison)

# %% [markdown]
# ## Keep the results
#
# The button writes the report on the file above, its tables and its model. Nothing else in this
# notebook writes a file.

# %% tags=["nbval-ignore-output"]
desk.show_save_button()

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (on paper).** You convert both petal columns from centimetres to millimetres. What
# happens to each estimator's mean log-density, and to its gain on the first?
#
# <details><summary>Solution</summary>
#
# The same probability is spread over an area whose number is 100 times larger, so each density is
# divided by 100, and each mean log-density falls by $\ln 100 \approx 4.6$. The gains are
# differences, and do not change. A log-density means something only beside another in the same
# units.
#
# </details>

# %% [markdown]
# **Exercise 2.** Fit petal width alone, with no support. How much probability goes to negative
# widths? Does `support=(0, None)` remove it?
#
# <details><summary>Solution</summary>
#
# A little mass leaks past zero, because nothing in the data says that the curve must end there. The
# report therefore sets this bound on any column that has no negative value.
#
# ```python
# width = petals["petal width (cm)"]
# free = NeuralDensity(random_state=seed).fit(width)
# bounded = NeuralDensity(support=(0, None), random_state=seed).fit(width)
# assert free.cdf(-0.01) > 0 and bounded.cdf(-0.01) == 0
# ```
#
# </details>

# %% [markdown]
# **Exercise 3.** Invent a petal whose length and width are both ordinary, but which is less likely
# than any of the 150.
#
# <details><summary>Solution</summary>
#
# Take the length of a large petal and the width of a small one. No check of one column at a time
# would notice it.
#
# ```python
# invented = [5.0, 0.2]
# assert (petals == invented).any().all()
# assert model.logpdf(invented) < model.logpdf(petals).min()
# ```
#
# </details>

# %% [markdown]
# ## What we found
#
# Iris petals fall into two groups with a gap between them, which a mean and a standard deviation
# would hide. The small group is one species, *setosa*. A joint density also sees what no single
# column can: a row whose values do not belong together.

# %% [markdown] tags=["navigation"]
# ---
# [← Previous: 09 beyond the papers](09_beyond_the_papers.ipynb) ·
# [Verdicts](../docs/replication.md) ·
# [Manual](../README.md#The-manual)
