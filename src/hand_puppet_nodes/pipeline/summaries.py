"""Summarising what a file of any kind holds."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from hand_puppet_nodes.bags.bag import is_bag
from hand_puppet_nodes.deform.deformation import MESH_SUFFIXES
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import CLIP_SUFFIXES
from hand_puppet_nodes.formats.character import MANNEQUIN, read_model, survey
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.formats.marker_map import actors
from hand_puppet_nodes.formats.markers.reading import MARKER_SUFFIXES, survey_markers
from hand_puppet_nodes.formats.meshes import read_mesh
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.performance.hands.frame import TIPS
from hand_puppet_nodes.pipeline.clips import describe
from hand_puppet_nodes.project.contents import lead
from hand_puppet_nodes.project.keys import read_header
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.project.salvage import character_name
from hand_puppet_nodes.project.store import Store, is_project
from hand_puppet_nodes.rig.roles import REQUIRED
from hand_puppet_nodes.shot.edits import keys_of
from hand_puppet_nodes.shot.model import KeysSource, ShotModel

_RECORDINGS = (".json", ".lz", ".gz", ".txt")


def summarise(source: str, role_map: str, rate: float = 0.0) -> dict[str, object]:
    suffix = Path(source).suffix.lower()
    if suffix == ".puppet" or is_project(Path(source)):
        return _project(open_store(Path(source), thoroughly=True))
    if source == MANNEQUIN:
        return _character(source, role_map)
    if suffix in CLIP_SUFFIXES:
        return _character(source, role_map) | _clips(Path(source), role_map)
    if suffix in MARKER_SUFFIXES:
        return _markers(Path(source), rate)
    if suffix in MESH_SUFFIXES:
        return _mesh(Path(source))
    if is_bag(Path(source)):
        return _bag(Path(source))
    if suffix in _RECORDINGS:
        return _recording(Path(source))
    raise PuppetError(
        f"{source}: is not a character or a clip ({', '.join(CLIP_SUFFIXES)}), "
        f"a mesh ({', '.join(MESH_SUFFIXES)}), "
        f"a marker file ({', '.join(MARKER_SUFFIXES)}), "
        f"a Leap recording ({', '.join(_RECORDINGS)}), a bag or a project"
    )


def _character(source: str, role_map: str) -> dict[str, object]:
    binding = survey(source, read_model(source), role_map)[1]
    roles, names = binding.roles, binding.skeleton.names
    return {
        "kind": "character",
        "humanoid": not binding.problem,
        "missing_roles": [role for role in REQUIRED if role not in roles],
        "problem": binding.problem or None,
        "joints": len(names),
        "roles": {role: names[joint] for role, joint in roles.items()},
        "doubts": binding.doubts,
        "unmatched_joints": [name for j, name in enumerate(names) if j not in roles.values()],
    }


def _clips(path: Path, role_map: str) -> dict[str, object]:
    """The names of a file's clips, and the figures of the first."""
    opened = open_footage(path, Reading(clip_roles=role_map))
    figures = describe(opened, opened.footage.motion, dropped=False)
    return {"clips": opened.clips} | (figures if opened.clips else {})


def _markers(path: Path, rate: float) -> dict[str, object]:
    take, unit = survey_markers(path, rate)
    hidden = np.isnan(take.points[..., 0]).mean(axis=0)
    untimed = [] if take.rate else ["it has no time column, so it needs --rate"]
    return {
        "kind": "markers",
        "frames": len(take.points),
        "rate": round(take.rate, 3) or None,
        "duration": round(len(take.points) / take.rate, 3) if take.rate else None,
        "units": unit,
        "actors": actors(take.names),
        "notes": [*take.notes, *untimed],
        "markers": list(take.names),
        "percent_hidden": {
            name: round(100 * float(fraction), 2)
            for name, fraction in zip(take.names, hidden, strict=True)
        },
    }


def _bag(path: Path) -> dict[str, object]:
    from hand_puppet_nodes.bags.reader import open_bag  # slow to import, and seldom needed

    bag = open_bag(path)
    counts = bag.tally.by_topic()
    return {
        "kind": "bag",
        "storage": bag.storage,
        "messages": bag.tally.total,
        "duration": round((bag.tally.end - bag.tally.start) / SECOND, 3),
        "damage": bag.damage,
        "topics": {
            one.topic: {"type": one.ros_type, "messages": counts[one.topic], "latched": one.latched}
            for one in sorted(bag.channels, key=lambda one: one.topic)
        },
    }


def _project(store: Store) -> dict[str, object]:
    catalogue, history = store.load()
    work, version = history.present.work, store.version()
    with suppress(PuppetError):  # an older one is read by way of a copy
        version = Store(store.name).version()
    takes = {
        str(take.id): {
            "name": take.name,
            "character": take.character,
            "created": take.created,
            "duration": round(take.duration, 3),
            "trim": take.trim and list(take.trim),
            "recovered": take.state == "recovered",
        }
        for take in work.listed
    }
    shown = work.shot(catalogue.selection.shot)
    summary = {
        "kind": "project",
        "version": version,
        "settings": catalogue.settings,
        "takes": takes,
    }
    summary["shots"] = {str(one.id): _shot(store, one, one is shown) for one in work.shots}
    if store.recovery:
        summary["recovery"] = store.recovery
    if actor := lead(shown, catalogue.selection):
        if layers := [track.name for track in actor.tracks if track.kind == "layer"]:
            summary["layers"] = layers
        keys = keys_of(actor, catalogue.selection.strip)
        if keys and isinstance(source := keys[1].source, KeysSource):
            header = read_header(store, source)
            summary["timeline"] = {
                "character": character_name(store, header.rig),
                "fps": header.fps,
                "duration": round(header.length / header.fps, 3),
                "keys": len(header.keys),
            }
    return summary


def _shot(store: Store, shot: ShotModel, is_open: bool) -> dict[str, object]:
    actors = {
        str(actor.id): {
            "name": actor.name,
            "kind": actor.kind,
            "model": None if actor.kind == "camera" else character_name(store, actor.rig),
            "tracks": [track.name for track in actor.tracks],
            "strips": [strip.name for strip in actor.strips],
            "constraints": [one.kind for one in actor.constraints],
        }
        for actor in shot.actors
    }
    timing = {"fps": shot.fps, "duration": round(shot.end - shot.start, 3)}
    return {"name": shot.name, "open": is_open, **timing, "actors": actors}


def _mesh(path: Path) -> dict[str, object]:
    mesh = read_mesh(path)
    low, high = (bound(mesh.vertices, axis=0).tolist() for bound in (np.min, np.max))
    summary = {"kind": "mesh", "vertices": len(mesh.vertices), "faces": len(mesh.sizes)}
    return summary | {"textured": mesh.uvs is not None, "from": low, "to": high}


def _recording(path: Path) -> dict[str, object]:
    damage: list[str] = []
    frames = read_recording(path, damage=damage)
    hands = [hand for frame in frames for hand in frame.hands]
    duration = frames[-1].stamp / SECOND
    counts = Counter(len(frame.hands) for frame in frames)
    labelled = any(np.isfinite(hand.joints[list(TIPS)]).any() for hand in hands)
    loose = any(hand.loose_ids for hand in hands)
    return {
        "kind": "hand recording",
        "frames": len(frames),
        "duration": round(duration, 3),
        "rate": round((len(frames) - 1) / duration, 1) if duration else None,
        "sides": sorted({hand.side.name.lower() for hand in hands}),
        "tracks": len({hand.id for hand in hands}),
        "fingers": "labelled" if labelled else "unlabelled" if loose else "none",
        "notes": damage,
        "frames_by_hand_count": {str(count): counts[count] for count in sorted(counts)},
    }
