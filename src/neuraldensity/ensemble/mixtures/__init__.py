"""Mixtures with an unknown number of components: models of one hidden layer of bell-shaped units.

    f(u) = sum over components of weight bell((u - centre) / width) / width

They are the better guess for separate peaks. The prior and the moves follow Richardson and Green
(1997), "On Bayesian analysis of mixtures with an unknown number of components".

`components` has the bells and their prior, `moves` proposes, and `chain` samples.
"""
