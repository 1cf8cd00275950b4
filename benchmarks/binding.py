"""Binding a large rig, and what a binding adds to a live frame."""

import time

from benchmarks.figure import Figure, Peer, Share
from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.formats.character import load_character, read_model, survey
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.gallery import rig_file

RATE, ROUNDS = 120, 9
# Each beside the same body with no need of a binding.
PAIRS = [
    ("reported/feet_on_root.glb", "rigs/kenney_zombie.glb"),
    ("reported/two_armatures.glb", "rigs/kenney_zombie.glb"),
    ("reported/rigify_all_bones.glb", "reported/rigify_def_only.glb"),
]


def measure():
    source, times = str(rig_file("rigify_5_all_bones")), []
    gltf = read_model(source)
    for _ in range(ROUNDS):
        began = time.perf_counter()
        scene, *_ = survey(source, gltf, "")
        times.append(time.perf_counter() - began)
    yield Figure(
        f"binding {len(scene.joint_nodes)} joints", sorted(times)[ROUNDS // 2], "s", at_most=1
    )

    demo = Demo()
    frames = [
        demo.frame(n / RATE, round(n / RATE * 1e9)) for n in range(round(demo.duration * RATE))
    ]
    rigs = {name: load_character(str(rig_file(name))).rig for pair in PAIRS for name in pair}
    spent = {name: [] for name in rigs}
    for _ in range(ROUNDS):
        for name, rig in rigs.items():
            performer, began = Performer(rig, Tuning()), time.process_time()
            for frame in frames:
                performer.step(frame)
            spent[name].append(1e6 * (time.process_time() - began) / len(frames))
    for name, plain in PAIRS:
        peer = Peer(plain.partition("/")[2], min(spent[plain]))
        yield Share(
            f"a frame of {name.partition('/')[2]}", min(spent[name]), "µs", at_most=1.1, peer=peer
        )
