"""A real browser, and a studio in it."""

import base64
import io
import json
import re
import shutil
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support.data import need
from tests.support.graph import PATIENCE, until

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
MARGIN = 12  # pixels at either end of the ruler
FAULTS = "Content Security|Shader Error"
DROP = """([name, content, zone]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
  const target = zone ? document.querySelector(`#drop [data-use=${zone}]`) : window;
  target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
ONE_FRAME = """async () => {
  window.drawing = true;
  await new Promise(requestAnimationFrame);
  window.drawing = false;
  return document.getElementById("stage").toDataURL();
}"""

expect.set_options(timeout=1000 * PATIENCE)


@contextmanager
def chromium(*switches):
    names = ("chromium", "chromium-browser", "google-chrome")
    need(program := next(filter(None, map(shutil.which, names)), None), "Chromium on the PATH")
    with sync_playwright() as playwright:
        options = ["--enable-unsafe-swiftshader", *QUIET, *switches]
        yield (browser := playwright.chromium.launch(executable_path=program, args=options))
        browser.close()


# Not for the session: while playwright runs, no other test could start an event loop.
@pytest.fixture(name="browser", scope="module")
def shared_browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(name="page")
def browser_page(browser):
    yield from opened(browser)


def opened(browser):
    # It is drawn without a graphics card, so every pixel costs.
    context = browser.new_context(viewport={"width": 1100, "height": 660}, device_scale_factor=0.5)
    page, errors = context.new_page(), []
    page.set_default_timeout(1000 * PATIENCE)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda line: re.search(FAULTS, line.text) and errors.append(line.text))
    yield page
    context.close()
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
    """It knows only what the page is told, so it works on either bus. `probe` needs ROS."""

    def __init__(self, launch, page, *arguments, **options):
        self.running, self.page, self._launch = launch(*arguments, **options), page, launch
        instrument(page)
        page.goto(self.running.url)
        page.wait_for_selector("body[data-character]")
        self.wait("told.pose && told.project && told.transport && told.jobs && told.shot?.lead")
        self.rig, self.toast = self.told("rig"), page.locator("#toast")

    @cached_property
    def probe(self):
        return self._launch.probe()

    def read(self, expression):
        return json.loads(self.page.evaluate(f"JSON.stringify(({expression}) ?? null)"))

    def wait(self, condition):
        self.page.wait_for_function(f"() => {condition}")

    def told(self, channel):
        """A function that gives the page's newest. A probe may hear sooner than the page does."""
        self.wait(f"told.{channel}")
        return lambda: self.read(f"told.{channel}")

    def call(self, command, node="keyframe_recorder", **given):
        reply = self.page.evaluate("(call) => ask(...call)", [f"{node}/{command}", given])
        assert "error" not in reply, reply["error"]

    def set(self, **values):
        self.call("set_parameters_atomically", **values)

    def joints(self):
        return np.reshape(self.read("told.pose.joints"), (-1, 7))

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def enter(self, label, text):
        """A dialog closes only after its edit is shown, and until then it takes all typing."""
        field = self.field(label)
        is_free = "field => !!field.closest('dialog') || !document.querySelector(':modal')"
        until(lambda: field.evaluate(is_free))
        field.fill(str(text))
        self.page.keyboard.press("Enter")

    def pick(self, menu, item):
        self.press(menu, exact=True)
        self.page.get_by_role("menuitem", name=item).click()

    def open(self, path, menu="Open", item="Open character…"):
        with self.page.expect_file_chooser() as chooser:
            self.pick(menu, item)
        chooser.value.set_files(path)

    def export(self, **choices):
        """The file that the header's dialog gives."""
        self.press("Export…")
        for label, option in choices.items():
            self.field(label).select_option(label=option)
        with self.page.expect_download() as download:
            self.page.get_by_role("dialog").get_by_role("button", name="Export").click()
        return download.value.path().read_bytes()

    def on_ruler(self, seconds, lane=".ruler"):
        """The pixel of that time on a lane, while all of the timeline is in view."""
        left, _, width, _ = self.box(overlay := self.page.locator(".overlay"))
        fraction = seconds / float(overlay.get_attribute("data-seconds"))
        height = self.middle(self.page.locator(f"#timeline {lane}").first)[1]
        return np.array([left + MARGIN + fraction * (width - 2 * MARGIN), height])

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

    def joint(self, role):
        return self.read(f"told.rig.joints.findIndex((one) => one.role === {role!r})")

    def at(self, role):
        return self.joints()[self.joint(role), :3]

    def until(self, condition):
        return self.probe.until(condition) if "probe" in vars(self) else until(condition)

    def press(self, name, exact=False):
        self.page.get_by_role("button", name=name, exact=exact).click()

    def drag(self, pad, across, down):
        left, top, width, height = self.box(self.page.locator(f"#pad-{pad}"))
        self.pull(
            (left + width / 2, top + height / 2), (left + across * width, top + down * height)
        )

    def picture(self):
        """Of the stage, as red, green and blue. Nothing is drawn at other times."""
        shot = base64.b64decode(self.page.evaluate(ONE_FRAME).partition(",")[2])
        return np.array(Image.open(io.BytesIO(shot)).convert("RGB"), int).transpose(2, 0, 1)

    def top_of_the_wood(self):
        """The highest row of the window with the mannequin's colour in it, under the hands."""
        red, green, blue = self.picture()[:, 80:]
        rows = ((red > 130) & (red > green + 15) & (green > blue + 20)).sum(axis=1)
        return 2 * np.flatnonzero(rows > 1)[0]

    def drop(self, name, content, zone=None):
        self.page.evaluate(DROP, [name, base64.b64encode(content).decode(), zone])


def record_take(page, name):
    """Of three seconds, by the keyboard, on a page that is instrumented."""
    page.keyboard.press("r")
    page.wait_for_function(
        "() => told.transport.state == 'recording' && told.transport.seconds > 3"
    )
    page.keyboard.press("r")
    page.get_by_label("Take name").fill(name)
    page.keyboard.press("Enter")
