"""A few lines on each paper, which open the verdicts page. The notebooks hold the evidence."""

from typing import NamedTuple


class Paper(NamedTuple):
    title: str
    findings: str


PAPERS = {
    "Trentin 2006": Paper(
        "The Parzen neural network",
        "A small network that is taught by a Parzen window comes closer to the truth than its "
        "teacher, on the slides' example.",
    ),
    "Trentin 2016": Paper(
        "The soft-constrained MLP",
        "As printed, the algorithm does not give the reported fit or integral.",
    ),
    "Thathachar and Arvind 1999": Paper(
        "The global Boltzmann perceptron network",
        "Our copy has lost its equations and constants, so we rebuilt the method from the prose.",
    ),
}
