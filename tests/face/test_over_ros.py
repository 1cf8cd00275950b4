"""Another program's tracker, with each node in a process of its own."""

import pytest

from tests.support.commands import run
from tests.support.faces import morph_curves


def test_a_face_crosses_between_processes_into_a_take(launch, tmp_path):
    from sensor_msgs.msg import JointState
    from std_srvs.srv import Trigger

    project = tmp_path / "a.puppet"
    launch("source:=none", f"project:={project}", "--isolate")
    probe = launch.probe()
    tracker = probe.node.create_publisher(JointState, "face", 10)
    shown, transport = probe.collect("face/pose", JointState), probe.latched("transport")
    message = JointState(name=["jawOpen"], position=[0.5])

    def is_open():
        face = dict(zip(shown[-1].name, shown[-1].position, strict=True)) if shown else {}
        return face.get("jawOpen", 0) > 0.49

    probe.repeat(lambda: tracker.publish(message), is_open)
    probe.ask("keyframe_recorder/set_parameters_atomically", count_in=0.0)
    probe.call(Trigger, "keyframe_recorder/record")
    probe.repeat(lambda: tracker.publish(message), lambda: transport()["seconds"] > 1)
    probe.call(Trigger, "keyframe_recorder/stop")
    probe.until(lambda: not is_open())
    probe.ask("keyframe_recorder/play", at=0.5, paused=True)
    probe.until(is_open)
    run("export", project, "-o", tmp_path / "a.glb")
    assert morph_curves(tmp_path / "a.glb")["Face", "jawOpen"][1].max() == pytest.approx(0.5, 0.01)
