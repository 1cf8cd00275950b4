"""Samples of projects, bags and the requests that Blender makes of a project."""

import json
from dataclasses import replace

import msgspec
import numpy as np

from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.replay import Performance
from hand_puppet_nodes.bags.salvage import salvage
from hand_puppet_nodes.bags.writer import BagWriter
from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.formats.blender import read_request
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.formats.props import load_prop
from hand_puppet_nodes.pipeline.blender.actions import write_actions
from hand_puppet_nodes.pipeline.blender.armature import TO_BLENDER
from hand_puppet_nodes.pipeline.blender.live import LivePoses
from hand_puppet_nodes.pipeline.blender.takes import take_of_action
from hand_puppet_nodes.pipeline.shot_export import evaluator_of
from hand_puppet_nodes.pipeline.summaries import summarise
from hand_puppet_nodes.pipeline.takes import take_footage, take_inputs
from hand_puppet_nodes.posing.key import Tangent
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import keep_character
from hand_puppet_nodes.project.migration import convert
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.shot.model import Actor, Constraint, Placement, ShotModel, Strip, Track
from hand_puppet_nodes.shot.rigs import CAMERA
from hand_puppet_nodes.shot.takes import NO_HANDS
from tests.support.bags import write_hands
from tests.support.commands import saved
from tests.support.data import ROOT
from tests.support.mutation import (
    in_bytes,
    in_database,
    in_field,
    in_words,
    in_work,
)
from tests.support.props import block
from tests.support.samples.captures import leap_frames
from tests.support.samples.models import faced_gltf
from tests.support.samples.sample import DATABASE, YAML, Sample
from tests.support.shots import add_take, gliding


def stores(folder):
    def project(path):
        summarise(str(path), "")
        numbers, store = [], open_store(path)
        for take in store.takes():
            with concerning(path):
                numbers.append(take_footage(store, take)[1].motion.poses)
                if take.hands != NO_HANDS:
                    list(take_inputs(store, take))
        return numbers

    def bag(path):
        summarise(str(path), "")
        opened = open_bag(path)
        with concerning(path):
            salvage(path)
            return [frame.stamp for frame in Performance(opened).inputs()]

    for name in ("version_1.puppet", "version_2.puppet", "version_3.puppet"):
        yield name, Sample((ROOT / "tests/recordings" / name).read_bytes(), DATABASE, project, 15)
    newest = convert(Store(ROOT / "tests/recordings/version_3.puppet"), folder / "version_4.puppet")
    yield newest.path.name, Sample(newest.path.read_bytes(), DATABASE, project, 15)
    (folder / "hands.json").write_text(json.dumps(leap_frames()))
    whole = open_bag(write_hands(folder / "mcap", read_recording(folder / "hands.json")))
    writer = BagWriter(folder / "sqlite", "sqlite3")
    for entry in whole.read(whole.channels):
        writer.write(entry)
    writer.close()
    metadata = (folder / "mcap/metadata.yaml").read_bytes()
    yield "bag.mcap", Sample((folder / "mcap/mcap.mcap").read_bytes(), (in_bytes,), bag)
    yield "bag.db3", Sample((folder / "sqlite/sqlite.db3").read_bytes(), DATABASE, bag)
    yield "mcap/metadata.yaml", Sample(metadata, YAML, lambda path: bag(path.parent), 10)


def _shot_project(path, loaded, prop_file):
    """A character, a prop and a camera, with a take, keys and each kind of constraint."""
    project, rig, (prop, model) = Project(path), loaded.rig, load_prop(str(prop_file))
    take = add_take(project, rig, gliding(rig, 0.1, 1))
    keep_character(project.store, prop, model)
    first = Timeline.new(rig, length=3).keys[0]
    bent = {"values": {"happy": 1.0}, "tangents": {"happy": Tangent("free", 0.1, 0.1)}}
    keys = project.keep_keys(Timeline(rig, (first, replace(first, frame=2, **bent)), length=3))
    layer = Track(5, "Keys", (Strip(6, "Keys", keys, 0.125, 0, 0.125),), additive=True)
    ties = Constraint(7, "reach", 9, "leftHand"), Constraint(8, "gaze", 11)
    tracks = Track(3, "Take", (take.strip(4, 0.0),)), layer
    holding, looking = Constraint(10, "hold", 11), Constraint(12, "look_at", 2, "", "head")
    actors = (
        Actor(2, "Body", "character", rig.id, tracks=tracks, constraints=ties),
        Actor(9, "Cup", "prop", prop.id, Placement(0.3, 0.2, 1), constraints=(holding,)),
        Actor(11, "Camera", "camera", CAMERA.id, Placement(2), constraints=(looking,)),
    )
    project.note(next_id=13)
    project.edit("Made a shot", project.work.with_shot(ShotModel(1, "Shot", actors, camera=11)))
    project.close()
    return Store(path)


def _blender_request(loaded):
    """As the extension describes the character's armature, with two frames of an Action."""
    scene, unmoved = loaded.scene, np.eye(4).ravel().tolist()
    nodes, to_blender = scene.joint_nodes, TO_BLENDER @ FROM_GLTF
    rests = [(to_blender @ scene.matrices[node]).ravel().tolist() for node in nodes]
    bone = {"length": 0.1, "mode": "QUATERNION", "connected": False, "inherits_rotation": True}
    bone |= {"local_location": True, "properties": [], "constrained": False}
    bone |= {"ik_target": "", "ik_pole": ""}
    places = {node: place for place, node in enumerate(nodes)}
    bones = [
        bone | {"name": scene.names[n], "parent": places.get(scene.parents[n], -1), "rest": rest}
        for n, rest in zip(nodes, rests, strict=True)
    ]
    placed = {"mode": "XYZ", "world": unmoved, "basis": unmoved}
    objects = [
        {"name": "Body", "kind": "ARMATURE", "bones": bones, "shape_keys": [("Skin", "jawOpen")]},
        {"name": "Camera", "kind": "CAMERA", "sensor": 24},
    ]
    poses = np.tile(np.append([*rests, unmoved], 0.5), 2).astype("<f4").tobytes()
    request = {"version": 1, "unit": 1, "fps": 24, "tolerance": 1, "what": "shot", "poses": poses}
    return msgspec.json.encode(request | {"objects": [one | placed for one in objects]})


def shots(folder):
    def project(path):
        with concerning(path):
            summarise(str(path), "")
            work = (store := open_store(path)).work()
            poses = evaluator_of(store, work, work.shots[0]).poses(0.05).values()
        return [[*pose.joints.ravel(), *pose.face.values(), pose.field_of_view] for pose in poses]

    def request(path):
        with concerning(path):
            pose = RigPose(0, rig.id, gliding(rig, 0, 0).joints[0])
            live = LivePoses(read_request(path.read_bytes()), rig, str(model)).line(pose)
            take_of_action(store, 99, path, rig.id, lambda _: None)
            write_actions(store, answer, path, work, work.shots[0], None, lambda _: None)
        return [np.nan if b"null" in live + answer.read_bytes() else 0]  # as JSON has a NaN

    model, answer = saved(folder / "actor.glb", faced_gltf(folder).to_glb()), folder / "out.json"
    loaded, cup = load_character(str(model)), saved(folder / "cup.glb", block().to_glb())
    store = _shot_project(folder / "made.puppet", loaded, cup)
    rig, work = loaded.rig, store.work()
    damages = (in_bytes, in_database, *[in_work] * 4)
    yield "shot.puppet", Sample(store.path.read_bytes(), damages, project, 15)
    yield "blender.json", Sample(_blender_request(loaded), (in_words, in_field), request, 10)
