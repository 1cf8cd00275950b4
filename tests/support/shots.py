"""Sounds and takes whose every moment is known."""

import io
import wave

import numpy as np

from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.assets import write_take
from hand_puppet_nodes.rig.skin import NO_SKIN


def beeps(seconds, at, rate=22_050):
    """A WAV that is silent but for a twentieth of a second from each of these times."""
    times = np.arange(round(seconds * rate)) / rate
    loud = np.any([(start <= times) & (times < start + 0.05) for start in at], axis=0)
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((loud * 20_000 * np.sin(2 * np.pi * 880 * times)).astype("<i2").tobytes())
    return content.getvalue()


def gliding(rig, seconds, speed, rate=50):
    """At rest but for going to its left, so that its hips tell the time."""
    times = np.arange(round(seconds * rate) + 1) / rate
    rest = Body(rig, NO_SKIN).pose(Timeline.new(rig).keys[0].local_pose.astype(float))
    joints = np.tile(rest, (len(times), 1, 1))
    joints[:, rig.skeleton.subtree(rig.roles["hips"]), 1] += speed * times[:, None]
    return RigClip(times, joints)


def add_take(project, rig, clip):
    project.keep_rig(rig)
    project.saver.save_now()
    number = project.new_take_id()
    take = write_take(project.store, number, f"Take {number}", rig, clip)
    project.edit(f"Made {take.name}", project.work.with_take(take))
    return take
