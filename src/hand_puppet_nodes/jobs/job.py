"""How a job stands, as the graph and the page are told."""

from dataclasses import dataclass
from typing import Literal, Protocol

import msgspec

from hand_puppet_nodes.settings import Settings, setting


class Job(msgspec.Struct, frozen=True):
    id: str
    title: str
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    share: float = 0.0
    message: str = ""
    output: str = ""  # the file that it wrote


class Jobs(msgspec.Struct, frozen=True):
    jobs: list[Job]
    version: Literal[1] = 1


class JobProgress(Protocol):
    def __call__(self, fraction: float, doing: str = "") -> None:
        """It raises if the job is not wanted any more."""


@dataclass(frozen=True)
class WhichJob(Settings):
    job: str = setting("", "Its id; the one that is running if left out.")
