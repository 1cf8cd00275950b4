"""A job's state, as it is published to the graph and the page."""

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
        """Reports a job's progress, from 0 to 1. It raises if the job has been cancelled."""


@dataclass(frozen=True)
class WhichJob(Settings):
    job: str = setting("", "The job's id; the one that is running if left out.")
