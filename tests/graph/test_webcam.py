"""The webcam's hands in the live graph."""

import psutil

from hand_puppet_nodes.messages.topics import POSE
from hand_puppet_nodes.runtime.launch_file import find_launch_file, read_launch_file
from tests.support.graph import await_motion, parameters, until
from tests.support.hand_model import hand_model
from tests.support.video import pictures, save_video


def test_the_source_chooses_this_driver_and_a_parameter_file_may_accept_the_notice():
    nodes = read_launch_file(find_launch_file("live"), {"source": "webcam", "camera": "2"})
    (driver,) = [node for node in nodes if node.name.endswith("_driver")]
    assert driver.name == "webcam_driver"
    accept, _, camera, file, *_ = driver.parameters
    assert (accept[0], camera, file.name) == (
        "accept_mediapipe_metrics",
        ("camera", "2"),
        "live.yaml",
    )


def test_unaccepted_it_shows_the_notice_while_the_rest_runs(stepped, capfd):
    before = psutil.Process().children()
    statuses, poses = stepped.launch("source:=webcam").statuses(), stepped.collect(POSE)
    driver = "/puppet/webcam_driver"
    stepped.until(lambda: poses and driver in statuses and "to Google" in statuses[driver].message)
    stepped.until(lambda: "accept_mediapipe_metrics:=true" in capfd.readouterr().err)
    assert {*psutil.Process().children()} <= {*before}


def test_a_video_moves_the_puppet_and_its_detector_ends_with_the_graph(launch, tmp_path):
    model = hand_model()
    running = launch(
        f"source:={save_video(tmp_path / 'hand.avi', pictures()[:8])}",
        f"hand_model:={model}",
        "accept_mediapipe_metrics:=true",
        parameters(tmp_path, "hand_identifier", settle_time=0.0),
    )
    await_motion(launch.probe())
    _, detector = running.processes
    running.process.kill()

    def ended():
        try:
            return detector.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(ended)
