"""Running averages that forget."""

from neuraldensity.numerics.compilation import inlined


@inlined
def newest_share(count: float, memory: float) -> float:
    """The share of item number `count` in an average that forgets its start.

    Item n weighs n (n + 1), which makes the share 3 / (n + 2): the first half of a run, when a
    learner knew little, counts for an eighth. The share stops falling at 1 / `memory`.
    """
    return max(3 / (count + 2), 1 / memory)
