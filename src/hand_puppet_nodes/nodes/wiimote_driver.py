"""A Wiimote's motion and buttons, from the device or a log."""

from functools import partial

from hand_puppet_nodes.devices.imu import Feedback, Imu
from hand_puppet_nodes.devices.link import Source
from hand_puppet_nodes.devices.wiimote.playback import play_log
from hand_puppet_nodes.devices.wiimote.port import Port
from hand_puppet_nodes.devices.wiimote.settings import WiimoteSettings
from hand_puppet_nodes.devices.wiimote.stream import stream_wiimote
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.imu_log import read_imu_log
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.performance.hands.wiimote import Button
from hand_puppet_nodes.runtime.driver import DriverNode

_REPEAT = SECOND // 10  # for buttons that have not changed


class WiimoteDriverNode(DriverNode[WiimoteSettings]):
    NAME, DEFAULTS = "wiimote_driver", WiimoteSettings()

    def set_up(self) -> None:
        self.device = "wiimote_log" if self.settings.log else "wiimote"
        self._imu, self._joy = (
            self.publisher(topics.WIIMOTE_IMU),
            self.publisher(topics.WIIMOTE_JOY),
        )
        self._port = Port(self.relay(self._send_imu, whole=bool(self.settings.log)), self._pressed)
        self._buttons: frozenset[Button] = frozenset()
        self._repeat_at = 0
        self.subscribe(topics.WIIMOTE_FEEDBACK, self._feed_back)
        self.every(0.25, lambda: self._port.heard.set() if self._imu.heard else None)
        self.run(self._source(self.settings), self.settings.wait_for_pose)

    def _source(self, settings: WiimoteSettings) -> Source:
        if not settings.log:
            return partial(stream_wiimote, port=self._port, settings=settings)
        log = read_imu_log(path := user_path(settings.log, "log"), settings.rate, settings.remote)
        for note in log.notes:
            self.log(f"{path.name}: {note}")
        return partial(play_log, port=self._port, name=path.name, log=log, loop=settings.loop)

    def _pressed(self, stamp: int, buttons: frozenset[Button]) -> None:
        """Called on the source's thread with the buttons that are down."""
        if buttons != self._buttons or stamp >= self._repeat_at:
            self._buttons, self._repeat_at = buttons, stamp + _REPEAT
            self.post(partial(self._send_joy, stamp, buttons))

    def _send_joy(self, stamp: int, buttons: frozenset[Button]) -> None:
        self._joy.send(Joy(self.ros_stamp(stamp), [], [int(one in buttons) for one in Button]))

    def _send_imu(self, imu: Imu) -> None:
        self._imu.send(imu)
        self.count_frame(imu.stamp)

    def _feed_back(self, feedback: Feedback) -> None:
        try:
            self._port.set(feedback)
        except PuppetError as error:
            self.drop(str(error))
