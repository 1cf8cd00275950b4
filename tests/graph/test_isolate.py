"""Nodes and outside programs as processes: killed, crashing, and started in any order."""

import itertools
import json
import random
import re
import signal
import sys
import time

import psutil
import pytest

from hand_puppet_nodes.runtime.launch_file import find_launch_file, read_launch_file
from tests.support.graph import HANDPUPPET, await_motion, children, until
from tests.support.rigs import Variant

ARRANGEMENTS = pytest.mark.parametrize("flags", [[], ["--isolate"]], ids=["together", "isolated"])
WITNESS = """
import json, os, sys, time
print(json.dumps([time.monotonic(), os.getpid(), sys.argv[1:], dict(os.environ)]), flush=True)
"""


def launch_file(folder, *nodes):
    (folder / "my.yaml").write_text(json.dumps({"launch": [{"node": node} for node in nodes]}))
    return folder / "my.yaml"


def lives(running):
    """What the witness said at each of its starts."""
    return [json.loads(line) for line in re.findall(r"^\[\d.*\}\]$", running.output, re.MULTILINE)]


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_each_node_comes_back_alone_and_the_puppet_resumes(launch, tmp_path):
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from std_msgs.msg import String

    (tmp_path / "light.yaml").write_text("/**/demo_driver: {ros__parameters: {rate: 30}}")
    running, probe = launch("--isolate", "params_file:=light.yaml"), launch.probe()
    await_motion(probe)
    names = list(children(running))
    kept = QoSProfile(depth=64, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    project, cues = probe.latched("project"), probe.collect("settings", String, kept)
    assert probe.set("puppet_mapper", left_handed=True).successful
    probe.until(lambda: project()["settings"])
    assert {"demo_driver", "ik_solver", "renderer"} < set(names)
    for name, number in zip(names, itertools.cycle([signal.SIGKILL, signal.SIGTERM])):
        others = children(running)
        victim = others.pop(name)
        victim.send_signal(number)
        until(lambda victim=victim: not victim.is_running())
        await_motion(probe, name)
        after = children(running)
        assert after.pop(name) != victim
        assert after == others
    told = re.findall(r"^handpuppet: /puppet/(\w+) .*; starting it again$", running.output, re.M)
    assert told == names
    assert probe.latched("controls")()["body_hand"] == "left"
    probe.until(lambda: len(cues) > 4)
    assert min(json.loads(cue.data)["after"] for cue in cues) > 0  # none passes for a new beginning
    assert running.stop() == 0
    assert "Traceback" not in running.output


def test_nodes_may_start_in_any_order(launch):
    names = [entry.name for entry in read_launch_file(find_launch_file("live"), {})]
    orders = {"/reversed": names[::-1], "/shuffled": random.Random(1).sample(names, len(names))}
    own = {"renderer": "-p port:=0", "demo_driver": "-p wait_for_pose:=true -p rate:=30"}
    probes = [launch.probe(namespace) for namespace in orders]
    for turn in zip(*orders.values(), strict=True):
        due = set(zip(turn, orders, strict=True))
        for name, namespace in due:
            arguments = f"--ros-args -r __ns:={namespace} {own.get(name, '')}"
            launch.start(HANDPUPPET.with_name(name), *arguments.split())
        until(lambda due=due: due <= set(probes[0].node.get_node_names_and_namespaces()))
    for probe in probes:
        await_motion(probe, *names)


def test_a_node_that_refuses_only_a_later_start_is_tried_again(launch, tmp_path):
    hero = Variant().save(tmp_path / "hero.glb")
    solver = {"pkg": "hand_puppet_nodes", "exec": "ik_solver", "namespace": "puppet"}
    solver["param"] = [{"name": "character", "value": hero}]
    running = launch.start(HANDPUPPET, "launch", launch_file(tmp_path, solver), "--isolate")
    launch.probe().latched("rig")
    (tmp_path / "hero.glb").unlink()
    children(running)["ik_solver"].kill()
    running.wait_for(r"hero.glb: no such file\n.*starting it again in 0.5 s")
    assert running.stop() == 0


def test_a_node_that_crashes_is_told_that_it_was_started_again(launch):
    script = """if True:
        from hand_puppet_nodes.runtime.environment import respawned
        from hand_puppet_nodes.runtime.supervisor import Program, Supervisor
        import time

        def run():
            print("respawned" if respawned() else 1 / 0, flush=True)
            time.sleep(300)

        supervisor = Supervisor([Program("/faulty", ["faulty"], run)])
        while True:
            supervisor.watch()
            time.sleep(0.02)
    """
    launch.start(sys.executable, "-c", script).wait_for(
        "ZeroDivisionError.*\n.*/faulty ended with status 1; starting it again\nrespawned"
    )


def test_a_repeated_ctrl_c_is_still_a_clean_end(launch):
    running, probe = launch.start(HANDPUPPET.with_name("puppet_mapper")), launch.probe()
    statuses = probe.statuses()
    probe.until(lambda: statuses)
    while running.process.poll() is None:
        running.process.send_signal(signal.SIGINT)
        time.sleep(0.005)
    assert (running.process.returncode, running.output) == (0, "")


def test_a_crash_loop_slows_down(launch, tmp_path):
    (tmp_path / "crash.py").write_text(f"{WITNESS}sys.exit(3)")
    running = launch.start(HANDPUPPET, "launch", launch_file(tmp_path, {"exec": "crash.py"}))
    running.wait_for("crash.py ended with status 3; starting it again in 2 s")
    starts = [life[0] for life in lives(running)]
    assert starts[2] - starts[1] > 0.5
    assert starts[3] - starts[2] > 1.0
    assert running.stop() == 0


@ARRANGEMENTS
def test_an_outside_program_is_a_child_like_any_node(launch, tmp_path, flags):
    (tmp_path / "my glove.py").write_text(f"{WITNESS}time.sleep(300)")
    (tmp_path / "p.yaml").write_text("{}")
    glove = {
        **{"exec": "my glove.py", "name": "glove", "namespace": "stage"},
        "remap": [{"from": "a", "to": "b"}],
        "param": [
            {"from": "p.yaml"},
            {"name": "lit", "value": "True"},
            {"name": "pin", "value": "12", "type": "str"},
            {"name": "gains", "value": [1, 2], "type": "list_of_float"},
            {"name": "label", "value": "a: b"},
        ],
    }
    file = launch_file(tmp_path, glove, {"pkg": "hand_puppet_nodes", "exec": "hand_identifier"})
    running = launch.start(HANDPUPPET, "launch", file, *flags)
    ((_, pid, arguments, variables),) = until(lambda: lives(running))
    assert " ".join(arguments) == (
        "--ros-args -r __node:=glove -r __ns:=/stage -r a:=b --params-file p.yaml "
        '-p lit:=true -p pin:="12" -p gains:=[1.0, 2.0] -p label:="a: b"'
    )
    assert variables["FASTDDS_DEFAULT_PROFILES_FILE"].endswith("loopback_dds.xml")

    psutil.Process(pid).kill()
    again = psutil.Process(until(lambda: lives(running)[1:])[0][1])
    assert [life[3]["HAND_PUPPET_RESPAWNED"] for life in lives(running)] == ["0", "1"]
    assert "/stage/glove was killed by signal 9; starting it again\n" in running.output
    running.process.kill()
    assert until(lambda: ended(again))


def test_what_a_wrapper_script_started_ends_with_the_launch(launch, tmp_path):
    (script := tmp_path / "wrapper").write_text(
        '#!/bin/sh\nsleep 300 &\necho "[$LD_LIBRARY_PATH] started $!."\nwait\n'
    )
    script.chmod(0o755)
    running = launch.start(HANDPUPPET, "launch", launch_file(tmp_path, {"exec": "./wrapper"}))
    sleeper = psutil.Process(int(running.wait_for(r"(?<=started )\d+(?=\.)")))
    assert "ros_rclpy.libs" not in running.output  # it may have another ROS
    assert running.stop() == 0
    assert until(lambda: ended(sleeper))


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("absent.py", "absent.py: no such program"),
        ("my.yaml", "my.yaml: is not executable"),
        ("./text", "(Exec format error); check its #! line"),
    ],
)
def test_a_program_that_cannot_run_gets_one_line(launch, tmp_path, program, message):
    (tmp_path / "text").write_text("words")
    (tmp_path / "text").chmod(0o755)
    running = launch.start(HANDPUPPET, "launch", launch_file(tmp_path, {"exec": program}))
    assert running.process.wait(120) == 1
    (line,) = running.output.splitlines()
    assert message in line
