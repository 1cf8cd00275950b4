"""Evaluating a shot, beside a live frame from hands to pose and beside a shorter shot.

Each of five actors has four tracks: a walk that repeats, takes on the arms and on the head, and an
additive fix with a key each second.
"""

import time
from itertools import count

import numpy as np

from benchmarks.figure import Peer, Share
from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.rig_motion import clip_of
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.posing.key import Key
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.shot import model
from hand_puppet_nodes.shot.evaluate import Evaluator
from hand_puppet_nodes.shot.rigs import ActorRig
from hand_puppet_nodes.shot.sources import Assets, KeySampler, Need, Samples
from tests.support.data import DATA, character

ROUNDS, RATE, ACTORS, SHORT, LONG = 9, 120, 5, 10, 600
RIG, WALK = "mixamo.glb", DATA / "bvh/cmu_12_01_walk.bvh"


def measure():
    hero, demo = character(RIG), Demo()
    moments = np.arange(round(demo.duration * RATE)) / RATE
    frames = [demo.frame(moment, round(moment * 1e9)) for moment in moments.tolist()]
    short, long = evaluators(hero, frames)
    played, random = np.arange(SHORT * 60) / 60, np.random.default_rng(0)
    runs = []
    for _ in range(ROUNDS):
        seeks = random.random(len(played))
        runs.append(
            [
                timed(Performer(hero.rig, Tuning()).step, frames),
                timed(short.poses, played.tolist()),
                timed(long.poses, (played + LONG - SHORT).tolist()),
                timed(short.poses, (SHORT * seeks).tolist()),
                timed(long.poses, (LONG * seeks).tolist()),
            ]
        )
    (live, playing, late, near, far), means = np.min(runs, axis=0).T
    actors = f"{ACTORS} actors of {len(hero.rig.skeleton.names)} joints"
    yield Share(f"{actors}: median", playing, "µs", at_most=2, peer=Peer("a live frame", live))
    yield Share(f"{actors}: mean", means[1], "µs", peer=Peer("a live frame", means[0]))
    peer = Peer("ten seconds", playing)
    yield Share("the end of ten minutes", late, "µs", at_most=1.1, peer=peer)
    yield Share("a seek in ten minutes", far, "µs", at_most=1.1, peer=Peer("ten seconds", near))


def timed(function, arguments):
    """The median and the mean microseconds of a call. The mean has the walk's transitions in it."""
    spent = []
    for argument in arguments:
        began = time.thread_time()
        function(argument)
        spent.append(1e6 * (time.thread_time() - began))
    return np.median(spent), np.mean(spent)


def evaluators(hero, frames):
    take = Samples.of(hero.rig, Performer(hero.rig, Tuning()).perform(frames))
    applied = apply_clip(open_footage(WALK, Reading()), hero, {})
    walk = Samples.of(hero.rig, clip_of(hero, applied.footage.motion))
    rig = ActorRig(hero.rig, hero.skin)
    return [evaluator(rig, walk, take, seconds) for seconds in (SHORT, LONG)]


def evaluator(rig, walk, take, seconds):
    """Its takes and its keys are as long as it is, and no two actors share theirs."""
    assets, ids, times = Assets({rig.rig.id: rig}), count(1), np.arange(seconds * RATE + 1) / RATE
    rows = np.ones(len(rig.standing), bool)
    keys = [Key(24 * n, take.local_pose(n % 7), rows) for n in range(seconds + 1)]
    timeline = Timeline(rig.rig, tuple(keys), 24.0, 24 * seconds)

    def track(played, length, **settings):
        number, additive = next(ids), isinstance(played, KeySampler)
        source = model.KeysSource(str(number)) if additive else model.TakeSource(number)
        assets.sources[Need(source, rig.rig.id, additive)] = played
        strip = model.Strip(
            number, "", source, length, 0.0, length, repeats=seconds / length, follows=True
        )
        return model.Track(next(ids), "", (strip,), additive=additive, **settings)

    def actor(place):
        performed = Samples(times, np.resize(take.local_poses, (len(times), *rig.standing.shape)))
        tracks = (
            track(walk, float(walk.times[-1])),
            track(performed, seconds, parts=("arms",), weight=0.8),
            track(performed, seconds, parts=("head",)),
            track(KeySampler(timeline, rig, additive=True), seconds),
        )
        return model.Actor(
            next(ids), "", "character", rig.rig.id, model.Placement(y=place), tracks=tracks
        )

    return Evaluator(model.check(model.ShotModel(0, "", tuple(map(actor, range(ACTORS))))), assets)
