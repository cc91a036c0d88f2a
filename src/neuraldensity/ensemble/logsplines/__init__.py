"""Free-knot logsplines: models of one hidden layer whose exponential output is the density.

    ln f(u) = w0 + w1 u + w2 u^2 + sum over hidden units of w unit(u)

Kooperberg and Stone (1991), "A study of logspline density estimation", choose one set of knots.
Here the units are sampled by reversible jumps (Green 1995), as in DiMatteo, Genovese and Kass
(2001), "Bayesian curve-fitting with free-knot splines".

`units` has the units and their prior, `weights` integrates the weights out, and `chain` samples.
"""
