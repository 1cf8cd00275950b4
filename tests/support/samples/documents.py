"""Samples of the YAML and JSON files that users write."""

import json

import numpy as np

from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.files import SHARE
from hand_puppet_nodes.formats.audio import decode_audio, read_audio
from hand_puppet_nodes.formats.calibration import read_calibration
from hand_puppet_nodes.formats.contact_file import read_contacts
from hand_puppet_nodes.formats.gamepad_file import read_bindings
from hand_puppet_nodes.formats.handles_file import read_handles
from hand_puppet_nodes.formats.marker_map import read_marker_map
from hand_puppet_nodes.formats.role_map import read_role_map
from hand_puppet_nodes.performance.marionette.stance import measure_stance
from hand_puppet_nodes.performance.marionette.walking.gait import measure_build
from hand_puppet_nodes.performance.marionette.walking.style import LEARNT, POINTS, style_table
from hand_puppet_nodes.performance.strings.scheme_file import read_scheme
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.runtime.launch_file import read_launch_file
from tests.support.data import character
from tests.support.mutation import (
    in_bytes,
)
from tests.support.samples.sample import JSON, YAML, Sample
from tests.support.shots import beeps


def settings(_):
    def opened(read, *arguments):
        def numbers(path):
            read(path, *arguments)
            return []

        return numbers

    def scheme(path):
        return [[tie.gain, tie.lag, *(tie.limits or ())] for tie in read_scheme(str(path)).ties]

    def calibration(path):
        return [ranges for hand in read_calibration(path).values() for ranges in hand.values()]

    def contacts(path):
        return [*read_contacts(path, {}).values()]

    def style(path):
        with concerning(path):
            stance = measure_stance(rig)
            text = path.read_text(errors="replace")
            return [style_table(text, stance, measure_build(rig, stance))]

    def audio(path):
        with concerning(path):
            return [decode_audio(read_audio(path), 16_000, 0, 1, 60)]

    def shipped(name):
        return (SHARE / name).read_bytes()

    rig = character("mannequin").rig
    skeleton, matrix = rig.skeleton, np.eye(4).tolist()
    stride = {"version": 1, "name": "Walk", "step": 0.7, "seconds": 0.5, "hips": 0.2, "duty": 0.6}
    stride |= {"lead": 0.5, "track": 0, "toe_out": 0, "curves": dict.fromkeys(LEARNT, [0] * POINTS)}
    yield "style.json", Sample(json.dumps(stride).encode(), JSON, style)
    yield "audio.wav", Sample(beeps(0.02, [0]), (in_bytes,), audio)
    handles = {"fixed": [0], "region": [1], "handles": [{"vertices": [2], "transform": matrix}]}
    handles |= {"stiffness": [{"vertices": [1], "value": 5}], "version": 1}
    fingers = {"version": 1, "hands": {"left": {"angle": {"index": [0.1, 0.2, 0.5, 0.9]}}}}
    documents = {
        "sock.yaml": (shipped("config/sock.scheme.yaml"), scheme),
        "gamepad.yaml": (
            b"dead_zone: 0.2\ncontrols: {p: button 3}\nactions: {undo: [p]}",
            opened(read_bindings),
        ),
        "parameters.yaml": (shipped("config/paper.yaml"), opened(Tuning.read)),
        "a.launch.yaml": (_LAUNCH, opened(read_launch_file, {})),
        "contacts.yaml": (b"version: 1\nleftFoot: [[0, 0.5], [1, 2]]\nrightKnee: []", contacts),
        "roles.yaml": (
            b"version: 1\nhead: neck",
            opened(lambda path: read_role_map(str(path), skeleton)),
        ),
        "map.yaml": (
            b"version: 1\nleft:\n  index_tip: A\n  back: [B, C]",
            opened(read_marker_map, "ABC"),
        ),
    }
    for name, (content, read) in documents.items():
        yield name, Sample(content, YAML, read)
    yield "calibration.json", Sample(json.dumps(fingers).encode(), JSON, calibration)
    yield (
        "handles.json",
        Sample(json.dumps(handles).encode(), JSON, lambda p: read_handles(p, 3)[1]),
    )


_LAUNCH = b"""launch:
- arg: {name: side, default: left, choice: [{value: left}]}
- let: {name: wanted, value: "$(equals $(var side) left)"}
- include: {file: "$(dirname)/other.launch.yaml", if: "false"}
- node:
    exec: driver
    if: $(var wanted)
    param: [{name: rate, value: [1, 2], type: list_of_float}, {from: a.yaml}]
    remap: [{from: a, to: b}]
"""
