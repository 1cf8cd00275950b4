import socket

import pytest

from tests.support.graph import HANDPUPPET


def refusal(launch, *arguments):
    running = launch.start(HANDPUPPET, "launch", *arguments)
    assert running.process.wait(120) != 0
    return running.output.splitlines()


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("sorce:=demo", "no argument 'sorce'; there are source, driver"),
        ("source=demo", "write name:=value"),
        ("source:=dmeo", "no source 'dmeo'; give demo, virtual"),
        ("source:=cut.json", "cut.json: is not a whole Leap recording"),
        ("character:=cut.json", "cut.json: is not a whole glTF"),
        ("character:=it's: [absent] é.glb", "it's: [absent] é.glb: no such file"),
        ("character:=~nobody_at_all/a.glb", "a.glb: no such file"),
        ("params_file:=", "the parameter file is empty"),
        ("port:=high", "parameter 'port' must be a whole number from 0 to 65535, not 'high'"),
        ("use_sim_time:=perhaps", "parameter 'use_sim_time' must be true or false"),
        (
            "params_file:=bad.yaml",
            "bad.yaml: puppet_mapper: parameter 'arm_scale' must be a number",
        ),
        ("project:=cut.json", "cut.json: is not a Hand Puppet project"),
        ("record:=cut.json", "cut.json: exists already"),
        ("source:=cut.mcap", "cut.mcap: no such bag"),
        ("--isolated", "No such option"),
    ],
)
def test_a_bad_argument_gets_one_line(launch, tmp_path, argument, message):
    (tmp_path / "cut.json").write_text('{"frames": [{"timest')
    (tmp_path / "bad.yaml").write_text("/**:\n  ros__parameters:\n    arm_scale: large\n")
    (line,) = refusal(launch, "live", "port:=0", "open_browser:=false", argument)
    assert message in line


def test_an_unknown_launch_file_lists_the_known(launch):
    (line,) = refusal(launch, "lvie")
    assert line.endswith("one of duet, live, replay")


@pytest.mark.parametrize("flags", [[], ["--isolate"]])
def test_a_busy_port_gets_one_line(launch, flags):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        (line,) = refusal(launch, "live", f"port:={port}", "open_browser:=false", *flags)
    assert f"port {port} cannot be used (address already in use)" in line
