"""Differential privacy: measuring it, achieving it and composing it."""

from ._audit import EpsilonAudit, audit_epsilon
from ._budget import Budget
from ._composition import advanced_composition, optimal_composition, renyi_composition
from ._dpsgd import dpsgd_epsilon
from ._gaussian import classical_gaussian_sigma, gaussian_delta, gaussian_epsilon, gaussian_sigma
from ._mechanisms import geometric_channel, randomized_response, randomized_response_channel
from ._noise import gaussian_mechanism, laplace_mechanism
from ._of_channel import dp_delta, dp_epsilon, replace_one_neighbours

__all__ = [
    "Budget",
    "EpsilonAudit",
    "advanced_composition",
    "audit_epsilon",
    "classical_gaussian_sigma",
    "dp_delta",
    "dp_epsilon",
    "dpsgd_epsilon",
    "gaussian_delta",
    "gaussian_epsilon",
    "gaussian_mechanism",
    "gaussian_sigma",
    "geometric_channel",
    "laplace_mechanism",
    "optimal_composition",
    "randomized_response",
    "randomized_response_channel",
    "renyi_composition",
    "replace_one_neighbours",
]
