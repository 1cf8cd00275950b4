"""Three layers, performed in a real browser."""

import numpy as np
from playwright.sync_api import expect

from tests.support.browser import Studio
from tests.support.motion import Player, rotation_steps

TIMES = np.array([3, 12, 21, 33]) / 24


def test_each_layer_leaves_the_other_parts_as_they_were_and_the_export_is_the_playback(
    local_launch, page
):
    studio, panel = Studio(local_launch, page, "source:=virtual"), page.locator("#timeline")
    studio.set(count_in=0.0, from_mark=False)
    expect(page.get_by_text("in control")).to_have_count(2)

    def layers():
        return studio.read("told.project.stack.layers")

    def played(seconds):
        studio.call("shot/seek", seconds=float(seconds))
        studio.wait(f"told.transport.playhead === {seconds} && !told.transport.layering.loading")
        page.evaluate("stillPose()")
        return studio.joints()

    def record(parts, gesture):
        count = len(layers())
        for number, part in enumerate(parts, 1):
            panel.locator(".arming").get_by_role("button", name=part).click()
            studio.wait(f"told.transport.layering.armed.length === {number}")
        studio.wait("!told.transport.layering.loading")
        armed = studio.read("told.transport.layering.joints")
        studio.drag(*gesture)
        page.keyboard.press("r")
        if not count:
            studio.wait("told.transport.state === 'recording'")
            studio.drag("body", 0.8, 0.9)
            studio.wait("told.transport.seconds > 1.5")
            page.keyboard.press("r")
        studio.wait(f"told.project.stack.layers[{count}] && !told.transport.layering.armed.length")
        assert layers()[-1]["joints"] == armed
        return np.array([played(seconds) for seconds in TIMES])

    studio.press("Shot", exact=True)
    motions = [record(["Legs"], ("body", 0.3, 0.5))]
    motions.append(record(["Left arm", "Right arm"], ("arms", 0.2, 0)))
    assert page.locator("#tools").evaluate("(one) => one.scrollHeight <= one.clientHeight")

    studio.pull(*(studio.on_ruler(seconds, ".lane.punch") for seconds in (0.5, 1.25)))
    studio.wait("Math.abs(told.transport.layering.punch?.[1] - 1.25) < 0.05")
    studio.enter("Punch in", 0.3)
    studio.wait("told.transport.layering.punch[0] === 0.3")
    panel.get_by_label("Speed").select_option("0.5")
    studio.wait("told.transport.speed === 0.5")
    motions.append(record(["Head"], ("head", 0.9, 0.2)))

    assert [layer["name"] for layer in layers()] == ["Legs", "Arms", "Head"]
    for layer, before, after in zip(layers()[1:], motions, motions[1:], strict=False):
        kept = [np.delete(one, layer["joints"], axis=1)[..., 3:] for one in (before, after)]
        assert np.abs(kept[0] - kept[1]).max() < 1e-6
        assert rotation_steps([before, after]).max() > 5
    assert np.abs(motions[1][[0, -1]] - motions[2][[0, -1]]).max() < 1e-6  # outside the punch

    world, mesh = Player(studio.export()).matrices(TIMES), studio.rig()["mesh"]
    exported = np.stack([(mesh["placement"] @ world[n])[:, :3, 3] for n in mesh["nodes"]], axis=1)
    assert np.abs(exported - motions[2][..., :3]).max() < 1e-4

    def is_without_the_head():
        return np.abs(played(TIMES[2]) - motions[1][2]).max() < 1e-6

    studio.press("Mute Head")
    studio.wait("told.project.stack.layers[2].muted")
    assert is_without_the_head()
    page.keyboard.press("Control+z")
    studio.wait("!told.project.stack.layers[2].muted")
    assert not is_without_the_head()
    panel.locator(".track").get_by_role("button", name="Head", exact=True).first.click()
    studio.field("Weight").fill("0")
    studio.wait("told.project.stack.layers[2].weight === 0")
    assert is_without_the_head()
    studio.press("Lower")
    studio.wait("told.project.stack.layers[1].name === 'Head'")
    page.keyboard.press("Escape")
    expect(page.locator(".lanes")).to_have_count(0)
    assert "Traceback" not in studio.running.output
