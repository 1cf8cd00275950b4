"""The studio in an emulated headset. Places are in its space: x right, y up, z back."""

import base64
import io
import time
from pathlib import Path

import numpy as np
from PIL import Image

from tests.support.browser import Studio
from tests.support.data import need

IWER = Path(__file__).parents[2] / "web/node_modules/iwer/build/iwer.min.js"
SHOWN_HEIGHT = 1.75
ABOVE, PUSHED = 0.04, 0.0  # over the menu's panel
AT_EASE = {"left": [-0.25, 1.35, -0.35], "right": [0.25, 1.35, -0.35]}


def emulate(page):
    need(IWER.is_file(), "iwer in web/node_modules, which `make test` installs")
    page.add_init_script(f"{IWER.read_text()}\n;{Path(__file__).with_suffix('.js').read_text()}")


class Headset(Studio):
    def __init__(self, launch, page, *arguments):
        emulate(page)
        super().__init__(launch, page, *arguments, name="vr")
        self.timeline, self.project = map(self.probe.latched, ("timeline", "project"))
        self._poses = self.probe.collect("pose", qos=1)  # even while the page is cut off
        self.roles = [joint["role"] for joint in self.rig()["joints"]]
        self.be_patient(60)

    def be_patient(self, seconds):
        """A loaded machine can stall for longer than a real dropout lasts."""
        assert self.probe.set("grabber", dropout_time=float(seconds)).successful

    def put_on(self, inputs, size=(480, 240)):
        self.page.evaluate("(inputs) => { device.primaryInputMode = inputs }", inputs)
        self.page.get_by_role("button", name="Enter VR").focus()
        self.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        self.page.keyboard.press("Enter")
        self.wait("told.worn")
        self.do("look", 0.6)
        self.rest()

    def do(self, verb, *arguments):
        return self.page.evaluate("([verb, given]) => wearer[verb](...given)", [verb, arguments])

    def read(self, expression):
        return self.page.evaluate(f"() => {expression}")

    def joints(self):
        from tests.support.probe import joints

        return joints(self.until(lambda: self._poses)[-1])

    def await_keys(self, *frames):
        self.until(lambda: tuple(key["frame"] for key in self.project()["keys"]) == frames)
        self.wait(f"told.project.keys.map((key) => key.frame).join() === {list(frames)}.join()")

    def await_frame(self, frame):
        self.wait(f"told.timeline.frame === {frame} && !told.timeline.playing")

    def await_holding(self, *sides):
        clients = "told.timeline.held.map((one) => one.client).sort().join()"
        self.wait(f"{clients} === {sorted(sides)}.join()")

    def seen(self, role):
        """Where a joint appears just now."""
        from tests.support.probe import stamp

        now, head = time.time_ns(), self.rig()["bulk"]["head"]
        self.until(lambda: self._poses and stamp(self._poses[-1]) > now)
        scale = SHOWN_HEIGHT / (head["centre"][2] + head["half"][2])
        return np.array(self.do("inRig", self.at(role).tolist(), scale))

    def await_seen(self, role, place, within=0.004):
        self.until(lambda: np.linalg.norm(self.seen(role) - place) < within)

    def await_stillness(self, role):
        self.until(lambda: np.allclose(self.seen(role), self.seen(role), atol=1e-4))

    def picture(self):
        png = base64.b64decode(self.do("picture").partition(",")[2])
        return Image.open(io.BytesIO(png)).convert("RGB")

    def rest(self):
        self.do("put", AT_EASE, False)

    def grips(self, **places):
        self.do("put", {side: [*map(float, place)] for side, place in places.items()}, True)

    def close(self, *sides, button="trigger"):
        self.do("press", sides, button, 1)

    def open(self, *sides, button="trigger"):
        self.do("press", sides, button, 0)

    def take_wrists(self, **wrists):
        """Each side takes the character's wrist that is named for it. Returns where each grips."""
        places = {side: self.seen(f"{wrist}Hand") for side, wrist in wrists.items()}
        for side, wrist in wrists.items():  # a little towards the fingers, clear of the forearm
            places[side] += (self.seen(f"{wrist}MiddleProximal") - places[side]) * 0.8
        self.grips(**places)
        for side, wrist in wrists.items():
            pointer = f"told.pointers?.hands.find((one) => one.side === '{side}')"
            self.wait(f"{pointer}?.joint === {self.roles.index(f'{wrist}Hand')}")
        self.close(*wrists)
        self.await_holding(*wrists)
        return places

    def move_wrists(self, **moves):
        """For each side, a wrist and how far to move it. It is still held afterwards."""
        goals = {wrist: self.seen(f"{wrist}Hand") + offset for wrist, offset in moves.values()}
        places = self.take_wrists(**{side: wrist for side, (wrist, _) in moves.items()})
        self.grips(**{side: places[side] + offset for side, (_, offset) in moves.items()})
        for wrist, goal in goals.items():
            self.await_seen(f"{wrist}Hand", goal, 0.03)
            self.await_stillness(f"{wrist}Hand")
        return goals

    def let_go(self):
        self.open("left", "right")
        self.await_holding()
        self.rest()

    def poke(self, name, *along, side="right"):
        """Down on a thing of the menu at the first of these places, over the rest, and up."""
        self.wait(f"named({name!r}) && !named({name!r}).action?.disabled")
        places = along or [(0, 0)]
        path = [(*places[0], ABOVE), *((*one, PUSHED) for one in places), (*places[-1], ABOVE)]
        self.do("trace", side, name, path)
