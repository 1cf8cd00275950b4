"""A real browser, and a studio in it."""

import base64
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support.data import need
from tests.support.graph import PATIENCE

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
FAULTS = "Content Security|Shader Error"
DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
  window.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(name="page")
def browser_page():
    program = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    need(program, "Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--enable-unsafe-swiftshader", *QUIET]
        )
        # It is drawn without a graphics card, so every pixel costs.
        size = {"width": 1000, "height": 620}
        page, errors = browser.new_page(viewport=size, device_scale_factor=0.5), []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on(
            "console",
            lambda line: errors.append(line.text) if re.search(FAULTS, line.text) else None,
        )
        yield page
        browser.close()
    assert errors == []


def instrument(page):
    page.add_init_script(path=Path(__file__).with_suffix(".js"))


def photograph(page, x, y, width, height):
    """The stage is drawn only for as long as this takes."""
    page.evaluate("() => { window.drawing = true; return new Promise(requestAnimationFrame); }")
    shot = page.screenshot(scale="css", clip={"x": x, "y": y, "width": width, "height": height})
    page.evaluate("window.drawing = false")
    return np.array(Image.open(io.BytesIO(shot)).convert("RGB"), int)


class Studio:
    def __init__(self, launch, page, *arguments, **options):
        from tests.support.probe import joints

        self.running, self.probe, self.page = launch(*arguments, **options), launch.probe(), page
        self.rig, self._poses, self._joints = (
            self.probe.latched("rig"),
            self.probe.collect("pose", qos=1),  # the newest, never a backlog
            joints,
        )
        instrument(page)
        page.goto(self.running.url)
        page.wait_for_selector("body[data-character]")
        page.wait_for_function("() => told.pose && told.project && told.transport && told.jobs")

    def told(self, channel):
        """A function that gives the page's newest. A probe may hear sooner than the page does."""

        def newest():
            return json.loads(self.page.evaluate(f"JSON.stringify(told.{channel} ?? null)"))

        self.until(newest)
        return newest

    def box(self, locator):
        """Its left, top, width and height, once it is on show and keeps still."""
        box = self.until(lambda: locator.evaluate("(one) => steadyBox(one)"))
        return box["x"], box["y"], box["width"], box["height"]

    def middle(self, locator):
        left, top, width, height = self.box(locator)
        return np.array([left + width / 2, top + height / 2])

    def hold(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)

    def pull(self, start, end):
        self.hold(start, end)
        self.page.mouse.up()

    def at(self, role):
        roles = [joint["role"] for joint in self.rig()["joints"]]
        return self._joints(self.probe.until(lambda: self._poses)[-1])[roles.index(role), :3]

    def until(self, condition):
        return self.probe.until(condition)

    def press(self, name, exact=False):
        self.page.get_by_role("button", name=name, exact=exact).click()

    def drag(self, pad, across, down):
        left, top, width, height = self.box(self.page.locator(f"#pad-{pad}"))
        self.pull(
            (left + width / 2, top + height / 2), (left + across * width, top + down * height)
        )

    def top_of_the_wood(self):
        """The highest row of the screen with the mannequin's colour in it."""
        red, green, blue = photograph(self.page, 300, 170, 400, 400).transpose(2, 0, 1)
        return np.flatnonzero(
            ((red > 130) & (red > green + 15) & (green > blue + 20)).sum(axis=1) > 3
        )[0]

    def drop(self, name, content):
        self.page.evaluate(DROP, [name, base64.b64encode(content).decode()])


def record_take(page, name):
    """Of three seconds, by the keyboard, on a page that is instrumented."""
    page.keyboard.press("r")
    page.wait_for_function(
        "() => told.transport.state == 'recording' && told.transport.seconds > 3"
    )
    page.keyboard.press("r")
    page.get_by_label("Take name").fill(name)
    page.keyboard.press("Enter")
