"""A few lines on each paper, which open the verdicts page. The notebooks hold the evidence."""

from typing import NamedTuple


class Paper(NamedTuple):
    title: str
    findings: str


PAPERS = {
    "Trentin 2006": Paper(
        "The Parzen neural network",
        "On the slides' example, a small network that is taught by a Parzen window comes closer "
        "to the truth than its teacher, and depends less on the window's width and form. It also "
        "beats a window with a tuned width, but has no lead once that is reflected at the edge. "
        "On three peaks it needs far more training, and is then about level with a tuned window. "
        "The slides say too little for us to run their network on cysteines. Our variant reaches "
        "their accuracy only on reshaped inputs, where a Parzen window does a little better. The "
        "hybrid HMM diverges, as they warn.",
    ),
    "Trentin 2016": Paper(
        "The soft-constrained MLP",
        "As printed, the algorithm does not give the reported fit or integral: its penalty is too "
        "weak, its Markov chain hardly moves, and Eq. 4 lacks its importance weights. Mending "
        "those three keeps the paper's idea, and the integral then behaves as the text describes. "
        "With three more settings retuned, the network also beats the paper's baselines clearly "
        "on 200 points. A Parzen window with a tuned width is more accurate still.",
    ),
    "Thathachar and Arvind 1999": Paper(
        "The global Boltzmann perceptron network",
        "Our copy has lost its equations and constants, so we rebuilt the method from the prose. "
        "It learns all four examples, and both theorems can be seen at work. The bound stops the "
        "weights growing, and noise that starts large and falls frees a network from a local "
        "minimum. Whether those two terms helped in the paper's own runs is not testable, nor are "
        "its speed and its remarks on how those runs looked. On the full Iris data, with our "
        "constants, it is as accurate as a tuned logistic regression.",
    ),
}
