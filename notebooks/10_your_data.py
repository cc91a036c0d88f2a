# %% [markdown]
# # What is the density of your own data?
#
# This notebook estimates the density of one or more columns of a file, says how sure the estimate
# is, and checks it against the other estimators on rows that none of them has seen. It starts on
# the petals of 150 Iris flowers.
#
# You can also run it from a terminal, which writes a report, a table of the density and the model:
#
# ```sh
# ./reproduce.sh data measurements.csv --columns length --support 0,inf --out results
# ```

# %% tags=["parameters"]
file = ""  # a CSV, TSV, Excel or Parquet file; Iris if empty
columns = []  # all that hold numbers if empty
support = None  # hard bounds, such as (0, None)
file_format = {}  # such as {"decimal": ","}; the names are those of the command's options
out = ""  # a folder for report.html, density.csv and model.npz; nothing is written if empty
seed = 0

# %%
from pathlib import Path

from IPython.display import HTML

from neuraldensity.companion.datafiles import Format, read_file
from neuraldensity.companion.lessons.your_data.explorers import DataChooser
from neuraldensity.companion.lessons.your_data.figures import joint_figure
from neuraldensity.companion.lessons.your_data.study import iris
from neuraldensity.companion.report import html_list, html_table, write_results
from neuraldensity.companion.style import show

written_as = Format(**file_format)
if file:
    table = read_file(Path(file).name, Path(file).read_bytes(), written_as)
else:
    table, columns = iris(), columns or ["petal length (cm)", "petal width (cm)"]

# %% [markdown]
# ## Choose the data
#
# Upload a file and click a column; hold Ctrl or ⌘ to choose several. The picture follows at once.
# Then select the next cell and use *Run > Run Selected Cell and All Below* for the rest.
#
# The curve is `NeuralDensity`, the estimator of [notebook 09](09_beyond_the_papers.ipynb). The
# band around it shows how far the curve could move with another sample of this size. A bump that
# is small beside the band may be chance.

# %%
chooser = DataChooser(table, columns, written_as, support, seed)
chooser

# %% [markdown]
# ## What was read
#
# Every row and column that is left out is accounted for here.

# %%
analysis = chooser.analysis
HTML(html_list(analysis.notes))

# %% [markdown]
# ## Two columns together
#
# Each curve above ignores the other columns. The model itself is of all the chosen columns
# together, and for two it can be drawn. In Iris, long petals are also wide.

# %%
if len(analysis.marginals) == 2:
    show(joint_figure(analysis), "your_data_joint", "The joint density of two chosen columns")

# %% [markdown]
# ## Quantiles
#
# The estimate's quantiles should be close to the sample's in the middle. In the tails of a small
# sample they lie further out, because the next value can be more extreme than any seen so far.

# %%
HTML(html_table(analysis.quantiles))

# %% [markdown]
# ## Would another estimator do better?
#
# The true density is unknown, so the error cannot be measured as in the earlier notebooks. Each
# estimator learns instead from three quarters of the rows (of 8,000 at most), and is scored by the
# mean log-density that it gives to the rest. Higher is better, and a gain within two standard
# errors is a tie. kn-NN is absent because its estimate is not a density.

# %%
HTML(html_table(analysis.comparison))

# %% [markdown]
# ## The least likely rows
#
# These rows lie where the density is lowest: far out, or in a gap between groups. Look here first
# for typing mistakes.

# %%
HTML(html_table(analysis.least_likely, exact=analysis.marginals))

# %% [markdown]
# ## Keep the results
#
# Set `out` to a folder to write them. `neuraldensity.load("model.npz")` gives the model back.

# %%
if out:
    write_results(analysis, out)

# %% [markdown]
# ## What we found
#
# Iris petals fall into two groups with a gap between them, which a mean and a standard deviation
# would hide. The small group is one species, *setosa*.
#
# Things to try:
#
# - Choose sepal width. Is there more than one peak, once you allow for the band?
# - Set `support = (0, None)`, since no petal has a negative width, and watch the 1% quantile.
# - Upload a file of your own, and look up its least likely rows.
#
# This is the last notebook. [The first](01_data.ipynb) explains how the error of an estimate is
# measured when the truth is known.
