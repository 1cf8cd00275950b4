"""Runs the detector in a process of its own: it is slow, native, and wants the network."""

import os
import subprocess
import threading
from collections.abc import Generator
from contextlib import suppress
from functools import cache

import msgspec

from hand_puppet_nodes.devices.webcam.sightings import DetectorJob, Sighting, Trouble
from hand_puppet_nodes.processes import start_python

_DECODER = msgspec.json.Decoder(Sighting | Trouble)
_GLANCE = 0.1  # seconds between looks at whether to stop


@cache
def offline_prefix() -> tuple[str, ...]:
    """The words to put before a command to run it with no network. Empty if the system has none."""
    for prefix in (("unshare", "--net"), ("unshare", "--user", "--net")):
        with suppress(OSError):
            if not subprocess.run([*prefix, "true"], capture_output=True).returncode:
                return prefix
    return ()


def answers(job: DetectorJob, stopping: threading.Event) -> Generator[Sighting | Trouble]:
    """Starts the detector, and yields its answers until it ends or `stopping` is set."""
    with start_python(
        *("-m", f"{__package__}.detector", os.fsdecode(msgspec.json.encode(job))),
        prefix=offline_prefix(),
        stdin=subprocess.PIPE,  # which closes however this process ends, and so ends that one
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        threading.Thread(target=_end_when_stopping, args=[process, stopping], daemon=True).start()
        try:
            for line in process.stdout or ():
                with suppress(msgspec.DecodeError):  # a landmark that is not a number, or a cut
                    yield _DECODER.decode(line)
            if (code := process.wait()) and not stopping.is_set():
                yield Trouble(f"The detector crashed (exit code {code})")
        finally:
            process.kill()


def _end_when_stopping(process: subprocess.Popen[bytes], stopping: threading.Event) -> None:
    while process.poll() is None:
        if stopping.wait(_GLANCE):
            process.kill()
            return
