"""What a benchmark yields: a plain figure, or ours beside a peer's. A target bounds `value`."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Peer(NamedTuple):
    name: str
    amount: float


@dataclass(frozen=True)
class Figure:
    name: str
    amount: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def value(self):
        return self.amount

    @property
    def missed(self):
        low = self.at_least is not None and not self.value >= self.at_least
        return low or (self.at_most is not None and not self.value <= self.at_most)

    @property
    def target(self):
        bounds = {">=": self.at_least, "<=": self.at_most}
        return ", ".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound is not None)

    def comparison(self):
        return "", ""

    def cells(self):
        ours = f"{_rounded(self.amount)} {self.unit}".strip()
        return self.name, ours, *self.comparison(), self.target + " MISSED" * bool(self.missed)


@dataclass(frozen=True)
class Share(Figure):
    """Ours over the peer's."""

    peer: Peer = field(kw_only=True)

    @property
    def value(self):
        return self.amount / self.peer.amount

    def comparison(self):
        peer = f"{self.peer.name}: {_rounded(self.peer.amount)} {self.unit}".strip()
        return peer, _rounded(self.value)


class SpeedUp(Share):
    """The peer's time over ours."""

    @property
    def value(self):
        return self.peer.amount / self.amount

    def comparison(self):
        peer, ratio = super().comparison()
        return peer, f"{ratio}x as fast"


def table(rows):
    """Markdown, of (benchmark, figure) pairs."""
    lines = [("Benchmark", "Measure", "Ours", "Peer", "Ratio", "Target")]
    lines += [(benchmark, *figure.cells()) for benchmark, figure in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _rounded(number):
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
