"""Real launches, each on a ROS domain of its own, and a plain rclpy node to talk to them."""

import importlib.util
import itertools
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import psutil
from filelock import FileLock

from hand_puppet_nodes.runtime.channel import call_service
from hand_puppet_nodes.runtime.environment import stay_on_loopback
from tests.support.data import ROOT, need

HANDPUPPET = Path(sys.executable).with_name("handpuppet")
PATIENCE = 120  # seconds; the first start compiles

stay_on_loopback()
# The product must get to loopback by itself.
_OURS = (
    "ROS_AUTOMATIC_DISCOVERY_RANGE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
)
_DOMAINS = (20 + number % 80 for number in itertools.count(os.getpid()))


@contextmanager
def own_domain():
    """One that no other test on this machine has meanwhile, in this run of pytest or another."""
    for domain in itertools.islice(_DOMAINS, 80):
        lock = FileLock(Path(tempfile.gettempdir(), f"hand_puppet_domain_{domain}.lock"))
        try:
            held = lock.acquire(blocking=False)
        except OSError:  # it is taken, or is another user's
            continue
        with held:
            yield domain
        return
    raise TimeoutError("every ROS domain is taken")


def handpuppet(*arguments, **options):
    command = [HANDPUPPET, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)


def call(service, **arguments):
    """Of a launch on the local bus."""
    return call_service(f"/puppet/{service}", arguments, PATIENCE)


def parameters(folder, node, **values):
    (folder / "p.yaml").write_text(json.dumps({f"/**/{node}": {"ros__parameters": values}}))
    return f"params_file:={folder / 'p.yaml'}"


def until(condition, between=lambda: time.sleep(0.05), seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        between()
    return result


def children(running):
    """The nodes of an isolated launch, by the names that `ps` shows."""
    titles = {child: child.cmdline() for child in running.process.children()}
    return {words[0]: child for child, words in titles.items() if words}


def await_motion(probe, *nodes, lag=20):
    """Until `nodes` report and hands move the puppet, which trails them by under `lag` frames.

    A puppet that merely relaxes will not do.
    """
    from tests.support.probe import BEST_EFFORT, joints, points, stamp

    began, before = time.time_ns(), set(probe.node.subscriptions)
    hands, poses = (probe.collect(topic, qos=BEST_EFFORT) for topic in ("hands", "pose"))
    statuses, heard = probe.statuses(), deque(maxlen=lag)

    def moving():
        probe.spin(0.05)
        heard.extend((stamp(c), c.width and points(c)["settled"].min() == 1) for c in hands[-lag:])
        hands.clear()
        held = {when for when, settled in heard if settled}
        places = [joints(p) for p in poses[-20:] if stamp(p) in held and stamp(p) > began]
        return len(places) > 5 and np.ptp(places, axis=0).max() > 1e-4

    awaited = {f"{probe.node.get_namespace()}/{node}" for node in nodes}
    probe.until(lambda: awaited <= statuses.keys() and moving())
    for subscription in set(probe.node.subscriptions) - before:
        probe.node.destroy_subscription(subscription)


class Launches(ExitStack):
    def __init__(self, folder, bus="ros"):
        super().__init__()
        need(bus == "local" or importlib.util.find_spec("rclpy"), "rclpy")
        self._chosen = {"HAND_PUPPET_BUS": bus}
        if bus == "local":
            paths = [str(ROOT / "tests/support/no_ros"), os.environ.get("PYTHONPATH")]
            self._chosen["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        self.folder, self._count = folder, itertools.count()
        self.move_on()

    def __call__(self, *arguments, name="live", program=HANDPUPPET, **options):
        """A graph, once its studio is up."""
        running = self.start(
            program, "launch", name, "port:=0", "open_browser:=false", *arguments, **options
        )
        running.url = running.wait_for(r"http://127\.0\.0\.1:\d+")
        return running

    def headless(self, *arguments):
        return self.start(HANDPUPPET, "launch", "live", "studio:=false", *arguments)

    def stand_in(self, module, *arguments):
        """A driver's own node, with that module's device behind it."""
        paths = os.pathsep.join([str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])])
        command = (sys.executable, "-m", f"tests.support.{module}", "--ros-args", *arguments)
        return self.start(*command, "-r", "__ns:=/puppet", environment={"PYTHONPATH": paths})

    def move_on(self):
        """To a domain with no trace of what ran before."""
        self.domain = self.enter_context(own_domain())

    def command(self, *arguments):
        """One that talks to the graph and ends: its status, and all that it printed."""
        running = self.start(HANDPUPPET, *arguments)
        return running.process.wait(PATIENCE), running.output

    def start(self, *command, environment=None):
        variables = {name: value for name, value in os.environ.items() if name not in _OURS}
        variables |= {"ROS_DOMAIN_ID": str(self.domain), **self._chosen, **(environment or {})}
        log = self.folder / f"launch{next(self._count)}.log"
        running = Running([str(word) for word in command], variables, log)
        self.callback(running.kill)
        return running

    def probe(self, namespace="/puppet"):
        from tests.support.probe import Probe

        probe = Probe(self.domain, namespace)
        self.callback(probe.close)
        return probe


class Running:
    def __init__(self, command, variables, log):
        self.log = log
        with log.open("w") as file:
            self.process = psutil.Popen(
                command,
                env=variables,
                cwd=log.parent,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    @property
    def output(self):
        return self.log.read_text()

    @property
    def processes(self):
        return [self.process, *self.process.children(recursive=True)]

    def wait_for(self, pattern):
        def found():
            alive = self.process.poll() is None
            match = re.search(pattern, self.output)
            assert match or alive, self.output
            return match

        return until(found)[0]

    def stop(self, number=signal.SIGINT):
        """As a terminal does it: to the whole foreground group."""
        os.killpg(self.process.pid, number)
        return self.process.wait(30)

    def kill(self):
        if self.process.poll() is None:
            for process in self.processes:
                process.kill()
            self.process.wait()
