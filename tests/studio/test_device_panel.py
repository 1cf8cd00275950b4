"""Switching devices in a running graph."""

import socket

import pytest

from hand_puppet_nodes.messages import topics
from tests.support.data import data_file


@pytest.fixture
def launch(stepped, tmp_path):
    """The Leap's socket is a port of the test's own, on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{closed.getsockname()[1]}/v6.json"
        (params := tmp_path / "p.yaml").write_text(
            f"/**/leap_driver:\n  ros__parameters:\n    url: {url}\n"
        )
        usual = ("studio:=true", "port:=0", "open_browser:=false", f"params_file:={params}")

        def start(*arguments):
            statuses = stepped.launch(*usual, *arguments).statuses()
            stepped.run(1.1)
            return statuses, url

        yield start


@pytest.mark.parametrize("device", ["demo", "recording"])
def test_a_launchs_own_source_is_switched_off_and_on(stepped, launch, device):
    source = data_file("leap/grab.json") if device == "recording" else device
    launch(f"source:={source}")
    frames = stepped.collect(topics.RAW_HANDS)
    for on in (False, True, False, True):
        stepped.do("renderer/use_device", device=device, on=on)
        frames.clear()
        if on:
            stepped.until(lambda: len(frames) > 10)
        else:
            stepped.run(0.5)
            assert not frames


def test_a_device_is_shown_as_working_only_if_its_driver_is(stepped, launch):
    launch("source:=demo")
    renderer = next(node for node in stepped.bus.nodes if node.NAME == "renderer")
    channels = renderer._links["/puppet"].puppet.channels
    stepped.do("renderer/use_device", device="leap_ws")
    stepped.until(lambda: channels["devices"]["leap_ws"].working is False)
    assert channels["devices"]["demo"].working


def test_a_driver_that_the_launch_lacks_starts_with_its_parameters(stepped, launch):
    statuses, url = launch(f"source:={data_file('leap/grab.json')}")
    for _ in range(2):
        stepped.do("renderer/use_device", device="leap_ws")
    stepped.until(lambda: any(url in one.message for one in statuses.values()))
    devices = [one.values["device"] for one in statuses.values() if "device" in one.values]
    assert sorted(devices) == ["leap_ws", "recording"]
    stepped.do("renderer/use_device", device="wiimote")
    stepped.until(lambda: {"/puppet/wiimote_driver", "/puppet/handle_tracker"} <= statuses.keys())
    assert "has no demo" in stepped.ask("renderer/use_device", device="demo").message
    assert "device" in stepped.ask("renderer/use_device", device="kinect").message
