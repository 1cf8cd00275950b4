"""The handle's default filter beside the paper's method, on real recordings."""

from benchmarks.figure import Figure
from tests.support.orientation import drift, inclination_error


def measure():
    for method, most in (("vqf", 1), ("paper", None)):
        error = inclination_error(method)
        yield Figure(f"{method}: inclination error on BROAD", error, "deg", at_most=most)
        yield Figure(f"{method}: drift of a Wiimote at rest", drift(method), "deg", at_most=1)
