"""The tracker on real recordings, judged by SciPy's rotations."""

from dataclasses import replace

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.devices.handle.settings import HandleSettings
from hand_puppet_nodes.devices.handle.tracker import HandleTracker
from hand_puppet_nodes.devices.wiimote.playback import readings
from hand_puppet_nodes.formats.imu_log import read_imu_log
from tests.support.data import data_file

BROAD = "imu/broad_02_undisturbed_slow_rotation_B.hdf5"


def tracker(**settings):
    return HandleTracker(replace(HandleSettings(), **settings))


def inclination_error(method):
    """The root mean square in degrees, while it moves, as BROAD's authors measure it."""
    step, found = tracker(method=method), []
    for imu in readings(read_imu_log(data_file(BROAD))):
        step.step(imu)
        found.append(step.orientation)
    with h5py.File(data_file(BROAD)) as file:
        optical = file["opt_quat"][:]
        judged = file["movement"][:] & np.isfinite(optical).all(axis=1)
    truth = Rotation.from_quat(optical[judged], scalar_first=True)
    up = (Rotation.from_quat(np.array(found)[judged]) * truth.inv()).apply((0, 0, 1))
    return np.degrees(np.sqrt(np.mean(np.arccos(up[:, 2].clip(-1, 1)) ** 2)))


def handle_rotations(name, method):
    step = tracker(method=method)
    poses = map(step.step, readings(read_imu_log(data_file(f"imu/{name}"))))
    return Rotation.from_quat([pose.rotation for pose in poses if pose])


def drift(method):
    """The farthest that the handle of a remote at rest ever gets, in degrees."""
    return np.degrees(handle_rotations("wiimote_still.csv", method).magnitude().max())
