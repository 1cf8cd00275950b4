"""Reading C3D files, in Intel, DEC or MIPS number formats."""

import io
import struct
import warnings
from contextlib import suppress
from itertools import count, takewhile
from typing import Any

import c3d
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.markers.capture import MarkerCapture, check_size

_SIGNATURE = b"\x50"  # the second byte
_BLOCK, _PROCESSORS = 512, (b"T", b"U", b"V")  # Intel, DEC and MIPS
_SPAN = ("TRIAL:ACTUAL_START_FIELD", "TRIAL:ACTUAL_END_FIELD")
# Vicon stores these as points too.
_MODEL_OUTPUTS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS")


class _Points(c3d.Reader):  # type: ignore[misc]
    """A C3D reader for points only, which skips a frame's analog samples as one channel.

    The library needs their rate to be an exact multiple of the frame rate, which fails at 59.94.
    """

    analog_used = 1

    def __init__(self, content: bytes) -> None:
        self._size = len(content)
        super().__init__(io.BytesIO(content))

    def add_group(self, *args: Any, **options: Any) -> Any:
        """Adds a group that skips repeated or garbled parameters, which real files have."""
        group = super().add_group(*args, **options)
        add = group.add_param

        def add_if_sound(name: str, **record: Any) -> None:
            with suppress(KeyError, struct.error):
                add(name, **record)

        group.add_param = add_if_sound
        return group

    @property
    def analog_per_frame(self) -> int:
        return int(self.header.analog_count)

    def get_analog_transform(self) -> tuple[int, int]:
        return 1, 0

    def _check_metadata(self) -> None:
        channels, start = self.get("ANALOG:USED"), self.get("POINT:DATA_START")
        if start and self.header.data_block <= self.header.parameter_block:  # some leave it out
            self.header.data_block = int(start.uint16_value)
        for field in filter(None, map(self.get, _SPAN)):
            field.dimensions = [2]  # Theia writes 2 by 1
        analog = channels and int(channels.uint16_value) * int(self.header.analog_per_frame)
        agree = self.point_used == self.header.point_count
        if not (agree and analog in (None, self.analog_per_frame)) and not self._fills_the_file():
            raise _damaged("its header and its parameters count different markers or channels")

    def _fills_the_file(self) -> bool:
        words = int(self.frame_count) * (4 * int(self.point_used) + self.analog_per_frame)
        end = _BLOCK * (int(self.header.data_block) - 1) + words * (
            4 if self.point_scale < 0 else 2
        )
        return 0 <= self._size - end <= _BLOCK


def read_c3d(content: bytes) -> MarkerCapture:
    if content[1:2] != _SIGNATURE:
        raise PuppetError("is not a C3D file; export it again")
    if content[_BLOCK * (content[0] - 1) + 3 :][:1] not in _PROCESSORS:
        raise _damaged("it has no parameters")
    try:
        with warnings.catch_warnings(action="ignore"):  # of optional parameters, mostly
            return _capture(_Points(content))
    except PuppetError:
        raise
    except Exception as error:  # the library has no error of its own
        raise _damaged("its parameters are cut off or garbled") from error


def _damaged(cause: str) -> PuppetError:
    return PuppetError(f"is a damaged C3D file ({cause}); export it again")


def _capture(reader: Any) -> MarkerCapture:
    markers, promised = int(reader.point_used), int(reader.last_frame) - int(reader.first_frame) + 1
    check_size(promised, markers)
    labels = [*_texts(reader, "LABELS"), *[""] * markers][:markers]
    outputs = {name for kind in _MODEL_OUTPUTS for name in _texts(reader, kind) if name}
    if not (kept := [index for index, label in enumerate(labels) if label not in outputs]):
        raise PuppetError("holds no markers; export it with its 3D points")

    rows = [points[:, :4] for _, points, _ in reader.read_frames(analog_transform=False)]
    samples = np.array(rows, float).reshape(-1, markers, 4)
    points = np.where(samples[..., 3:] < 0, np.nan, samples[..., :3])  # by the residual
    unit = reader.get("POINT:UNITS")
    cut = f"the file is cut short: it holds {len(rows)} of its {promised} frames"
    return MarkerCapture(
        labels=tuple(labels[index] for index in kept),
        points=points[:, kept],
        unit=_trimmed(unit.string_value) if unit else "",
        rate=float(str(np.float32(reader.point_rate))),  # 59.94, not 59.939998
        notes=(cut,) if len(rows) < promised else (),
    )


def _texts(reader: Any, name: str) -> list[str]:
    """A POINT parameter's strings. A list of more than 255 continues in NAME2, NAME3 and so on."""
    parts = (reader.get(f"POINT:{name}{part if part > 1 else ''}") for part in count(1))
    return [_trimmed(text) for part in takewhile(bool, parts) for text in part.string_array.flat]


def _trimmed(text: str) -> str:
    return str(text).replace("\0", " ").strip()
