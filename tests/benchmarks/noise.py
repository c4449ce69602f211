"""Exact noise on a million entries, in processor time, over numpy's"""

import time

import numpy as np

import lib

from .timing import fastest, report

ENTRIES = 10**6


def run():
    rng = np.random.default_rng(0)
    values = rng.normal(size=ENTRIES)
    laplace, plain_laplace, gaussian, plain_gaussian = fastest(
        lambda: lib.laplace_mechanism(values, 1, rng),
        lambda: rng.laplace(size=ENTRIES),
        lambda: lib.gaussian_mechanism(values, 1, 1e-5, rng),
        lambda: rng.normal(size=ENTRIES),
        clock=time.process_time,
    )
    report("laplace_mechanism", laplace / plain_laplace, at_most=40, note=f"{laplace:.2f} s")
    report("gaussian_mechanism", gaussian / plain_gaussian, note=f"{gaussian:.2f} s")
