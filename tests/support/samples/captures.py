"""Samples of marker tables, IMU logs and Leap recordings."""

import gzip
import io
import json
import warnings

import c3d
import h5py
import numpy as np

from hand_puppet_nodes.formats.imu_log import read_imu_log
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.formats.markers import read_markers
from tests.support.mutation import (
    in_bytes,
)
from tests.support.samples.sample import JSON, TEXT, Sample


def tables(_):
    def markers(path):
        take = read_markers(path, 100)
        return [take.rate, take.points[~np.isnan(take.points)]]

    def log(path):
        read = read_imu_log(path)
        return [read.times, read.spins, read.accelerations]

    rows = "".join(f"{n + 1},{n / 100},1{n},20,30,40,5{n},60\n" for n in range(5))
    trc = "PathFileType,4\nDataRate,Units\n100,mm\nFrame#,Time,A,,,B\n,,X1,Y1,Z1,X2,Y2,Z2\n"
    headings = "n,Time,Speed Yaw,Speed Pitch,Speed Roll,Acc X,Acc Y,Acc Z\n"
    yield "markers.trc", Sample((trc + rows).replace(",", "\t").encode(), TEXT, markers)
    table = f"frame,time,a x,a y,a z,b x,b y,b z\n{rows}"
    yield "markers.csv", Sample(table.encode(), TEXT, markers)
    yield "wiimote.csv", Sample((headings + rows).encode(), TEXT, log)
    exports = {
        "vicon.csv": f"Trajectories\n100\n,,S:A,,,S:B\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,,mm\n{rows}",
        "motive.csv": "Format Version,1.23,Length Units,Millimeters\n\n,Type,"
        f"{','.join(['Marker'] * 6)}\n,Name,A,A,A,B,B,B\n,ID\nFrame,Time,X,Y,Z,X,Y,Z\n{rows}",
        "qualisys.tsv": f"FREQUENCY,100\nMARKER_NAMES,A,B\n{rows}".replace(",", "\t"),
    }
    for name, text in exports.items():
        yield name, Sample(text.encode(), TEXT, markers)
    with h5py.File(content := io.BytesIO(), "w") as hdf5:
        hdf5.update(imu_gyr=np.eye(3), imu_acc=np.eye(3))
        hdf5.attrs["sampling_rate"] = 100.0
    yield "imu.h5", Sample(content.getvalue(), (in_bytes,), log)
    writer, file = c3d.Writer(point_rate=100), io.BytesIO()
    writer.add_frames([(np.eye(2, 5, dtype="f4") * 30, np.zeros((0, 0)))] * 5)
    writer.set_point_labels(["A", "B"])
    with warnings.catch_warnings(action="ignore"):
        writer.write(file)
    yield "markers.c3d", Sample(file.getvalue(), (in_bytes,), markers)


_LZ_STRING = (
    b"NobwRALglgtgpgZwgQxgBzALgAwBowAWyAdgCYJahhSlYCM+ayANjAAoD2CU0HxldPACZseALQBmbAF0AvnOlA=="
)


def leap_frames():
    hand = {"id": 1, "palmPosition": [0, 200, 0], "palmNormal": [0, -1, 0], "direction": [0, 0, -1]}
    hand |= {"type": "left", "confidence": 1}
    tips = [{"id": 11, "handId": 1, "tipPosition": [0, 200, -80], "type": 1}]
    return [{"timestamp": 10_000 * n, "hands": [hand], "pointables": tips} for n in range(3)]


def recordings(_):
    def read(path):
        return [[*h.joints[0], h.confidence] for frame in read_recording(path) for h in frame.hands]

    plain = json.dumps(leap_frames(), indent=1).encode()
    template = ["timestamp", {"hands": [["id", "palmPosition"]]}]
    packed = {"frames": [template, [0, [[1, [0, 200, 0]]]], [10_000, [[1, [0, 210, 0]]]]]}
    yield "leap.json", Sample(plain, JSON, read)
    yield "packed.json", Sample(json.dumps(packed).encode(), JSON, read)
    yield "leap.json.gz", Sample(gzip.compress(plain, mtime=0), (in_bytes,), read)
    yield "leap.json.lz", Sample(_LZ_STRING, (in_bytes,), read)
