import json
import socket
import sys

from tests.support.graph import HANDPUPPET


def refusal(launch, *arguments):
    running = launch.start(HANDPUPPET, "launch", *arguments)
    assert running.process.wait(120) != 0
    return running.output.splitlines()


# The program once for each list of arguments, in forks that share the slow imports.
_EACH = """
import json, os, sys, tempfile
import hand_puppet_nodes.ros.bus, hand_puppet_nodes.runtime.launcher, hand_puppet_nodes.cli.app
from hand_puppet_nodes.cli.main import handpuppet
from hand_puppet_nodes.nodes import NODE_NAMES, find_node
nodes = [*map(find_node, NODE_NAMES)]
hand_puppet_nodes.cli.app.app(["inspect", "mannequin"], standalone_mode=False)
sys.stdout.flush()
endings = []
for words in json.loads(sys.argv[1]):
    log = tempfile.TemporaryFile("w+")
    if not (child := os.fork()):
        os.dup2(log.fileno(), 1), os.dup2(log.fileno(), 2)
        sys.argv[1:] = words
        try:
            handpuppet()
        except SystemExit as ending:  # as Python ends, but without clearing every module away
            if isinstance(ending.code, str):
                print(ending.code, file=sys.stderr)
            sys.stdout.flush()
            os._exit(bool(ending.code))
    status = os.waitpid(child, 0)[1]
    log.seek(0)
    endings.append([status, log.read().splitlines()])
print(json.dumps(endings))
"""

BAD_ARGUMENTS = [
    ("sorce:=demo", "no argument 'sorce'; there are source, "),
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
]


def test_a_bad_argument_gets_one_line(launch, tmp_path):
    (tmp_path / "cut.json").write_text('{"frames": [{"timest')
    (tmp_path / "bad.yaml").write_text("/**:\n  ros__parameters:\n    arm_scale: large\n")
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        cases = [*BAD_ARGUMENTS, (f"port:={port}", f"port {port} cannot be used (address already")]
        calls = [["launch", "live", "port:=0", "open_browser:=false", bad] for bad, _ in cases]
        command = sys.executable, "-c", _EACH, json.dumps(calls)
        running = launch.start(*command, environment={"OPENBLAS_NUM_THREADS": "1"})
        assert running.process.wait(240) == 0, running.output
    endings = json.loads(running.output.splitlines()[-1])
    for (argument, message), (status, lines) in zip(cases, endings, strict=True):
        assert status != 0, argument
        assert [message in line for line in lines] == [True], (argument, lines)


def test_an_unknown_launch_file_lists_the_known(launch):
    (line,) = refusal(launch, "lvie")
    assert {"duet", "live", "replay"} <= set(line.split("one of ")[1].split(", "))


def test_a_busy_port_gets_one_line_from_isolated_nodes_too(launch):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        (line,) = refusal(launch, "live", f"port:={port}", "open_browser:=false", "--isolate")
    assert f"port {port} cannot be used (address already in use)" in line
