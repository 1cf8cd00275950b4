from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self):
        low = self.at_least is not None and not self.value >= self.at_least
        return low or (self.at_most is not None and not self.value <= self.at_most)

    def __str__(self):
        bounds = {"at least": self.at_least, "at most": self.at_most}
        target = "".join(
            f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None
        )
        return f"  {self.name:58}{self.value:9.2f} {self.unit:6}{target}{'  MISSED' * self.missed}"
