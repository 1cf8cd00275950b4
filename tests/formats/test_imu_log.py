import h5py
import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.imu_log import read_imu_log
from tests.support.data import data_file

CLEAN = """Time,Acc X,Acc Y,Acc Z,Speed Yaw,Speed Pitch,Speed Roll
100,0.1,0.2,0.9,1.5,-2.5,3.5
110,0.1,0.2,0.9,-90.0,0.0,0.0
"""


def read(folder, text, **options):
    (path := folder / "log.csv").write_text(text, newline="")
    return read_imu_log(path, **options)


@pytest.mark.parametrize(
    ("name", "rows", "seconds"),
    [
        ("wiimote_still.csv", 1656, 16.55),
        ("wiimote_yaw.csv", 1363, 13.62),
        ("wiimote_pitch.csv", 1168, 11.67),
        ("wiimote_two_remotes_tap_dance.csv", 3462, 19.75),
        ("broad_02_undisturbed_slow_rotation_B.hdf5", 53240, 186.34),
    ],
)
def test_real_logs_lose_only_their_torn_last_row(name, rows, seconds):
    log = read_imu_log(data_file(f"imu/{name}"))
    assert (len(log.times), log.times[-1]) == (rows, pytest.approx(seconds, abs=0.01))


def test_the_second_remote_of_a_real_log():
    log = read_imu_log(data_file("imu/wiimote_two_remotes_tap_dance.csv"), remote=2)
    assert np.degrees(log.spins[-1]) == pytest.approx((-2.25, -5.85, -3.2))
    assert log.accelerations[-1] / 9.80665 == pytest.approx((-0.340556, -0.512411, 0.788325))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "Total,0.2,0.4,1.8,-88.5,-2.5,3.5",
        CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "\ufeffTake 3\n\n" + CLEAN.replace(",", "\t").upper().replace("\n", "\n\t\t\n"),
        CLEAN.replace("Time", "Time (ms)").replace("Yaw", "Yaw [deg/s]") + "120,0.1,0.2,0.9,-",
        CLEAN.replace("\n100", "\n7.1").replace("\n110", "\n7.11").replace("Speed ", "speed_"),
    ],
    ids=range(5),
)
def test_a_table_as_users_save_it(tmp_path, text):
    log = read(tmp_path, text)
    assert log.times == pytest.approx([0, 0.01])
    assert np.allclose(np.degrees(log.spins), [(3.5, 2.5, -1.5), (0, 0, 90)])
    assert np.allclose(log.accelerations / 9.80665, (-0.2, 0.1, 0.9))


def test_units_in_the_headings_are_converted(tmp_path):
    log = read(tmp_path, CLEAN.replace("Roll", "Roll (rad/s)").replace("Acc Z", "Acc Z [m/s^2]"))
    assert log.spins[0] == pytest.approx((3.5, np.radians(2.5), np.radians(-1.5)))
    assert log.accelerations[0] == pytest.approx((-0.2 * 9.80665, 0.1 * 9.80665, 0.9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no headings `Speed Yaw`"),
        (CLEAN.splitlines()[0], "no complete row"),
        (CLEAN.replace("-90.0", "1-Feb"), "line 3: '1-Feb' is not a number"),
        (CLEAN.replace(".", ","), "line 2: has more cells than headings"),
        (CLEAN.replace("110", "90"), "time runs backwards"),
        (CLEAN.replace("-90.0", "1e9"), "no hand could cause"),
        ("\n" * 1_000_001, "limit of 1,000,000 lines"),
        (CLEAN.replace("Acc Z", "Acc"), "has no `Acc Z` column"),
        (CLEAN.replace("Speed Roll", "Roll"), "has no `Speed Roll` column"),
    ],
    ids=range(9),
)
def test_a_bad_table_is_refused(tmp_path, text, message):
    with pytest.raises(PuppetError, match=f"log.csv: .*{message}"):
        read(tmp_path, text)


def test_a_missing_remote_and_other_hdf5_are_refused(tmp_path):
    with pytest.raises(PuppetError, match="no speeds for remote 2"):
        read(tmp_path, CLEAN, remote=2)
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["imu_gyr"], file["imu_acc"] = np.zeros((5, 3)), np.zeros((4, 3))
    (tmp_path / "text.hdf5").write_text(CLEAN)
    for name in ("other.h5", "text.hdf5"):
        with pytest.raises(PuppetError, match="three columns in `imu_gyr`"):
            read_imu_log(tmp_path / name)


def test_hdf5_that_leads_elsewhere_or_claims_too_much_is_refused(tmp_path):
    path, rows = tmp_path / "log.h5", np.ones((5, 3))
    (other := tmp_path / "other.bin").write_bytes(rows.tobytes())
    for message, options in (
        ("is a link", None),
        ("in another file", {"external": [(other, 0, rows.nbytes)]}),
        ("1,000,000 rows", {"maxshape": (None, 3), "chunks": (10**8, 3)}),
        ("is not HDF5 with", {"dtype": "S1000"}),
    ):
        with h5py.File(path, "w") as file:
            file["imu_acc"] = rows
            if options:
                file.create_dataset("imu_gyr", (5, 3), **{"dtype": float} | options)
            else:
                file["imu_gyr"] = h5py.ExternalLink("other.h5", "imu_gyr")
        with pytest.raises(PuppetError, match=message):
            read_imu_log(path)
    path.write_bytes(path.read_bytes().replace(b"HEAP", b"HELP"))
    with pytest.raises(PuppetError, match="is not HDF5 with"):
        read_imu_log(path)
