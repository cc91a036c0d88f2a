"""The density of several variables, with its marginals and conditionals.

The fitted model
    model               a blend of the next two and a broad background
    autoregressive      a chain of conditionals, each the mean of a few `networks` of `readings`
    gaussian_mixtures   mixtures fitted by EM
    coordinates         each column's change of variable
Fitting it
    fitting             the steps in order: `folds`, `choice`, `stacking` and `training`
Asking it
    slices              one column's distribution when all the others are given
    projection          a small model that stands for it with columns integrated out
    particles           weighted draws for a few given rows
"""
