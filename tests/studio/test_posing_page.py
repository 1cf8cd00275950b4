"""The posing page in a real browser, on the real graph."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from hand_puppet_nodes.performance.hands.frame import HandFrame
from tests.support.animator import Animator
from tests.support.data import data_file
from tests.support.grabbing import OPEN, SHUT, pinching
from tests.support.motion import Player
from tests.support.rigs import Variant

HOSTILE = "<img src=x onerror=alert(1)>"
WATCHED = ("hips", "head", "leftHand", "rightHand", "leftFoot", "rightFoot")
BURST = """(commands) => new Promise((done) => {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  socket.onopen = () => {
    for (const command of commands) socket.send(JSON.stringify(command));
    done(socket.close());
  };
})"""


def test_an_animator_blocks_a_crouch_and_a_wave_that_outlive_the_page_and_the_graph(
    local_launch, page, tmp_path
):
    launch, project, name = local_launch, tmp_path / "shot.puppet", "kenney_zombie.glb"
    animator, keyboard = Animator(launch, page, f"project:={project}"), page.keyboard
    expect(page.locator(".coach")).to_contain_text("Drag any part")
    animator.open(data_file(f"rigs/{name}"))
    expect(page.locator("body")).to_have_attribute("data-character", name)
    animator.settled()
    rest = {role: animator.at(role) for role in WATCHED}
    arm = np.linalg.norm(rest["leftHand"] - animator.at("leftUpperArm"))
    leg, shown = rest["hips"][2], {0: rest}

    for frame, role, left, up in [
        (24, "hips", 0, -0.3 * leg),
        (48, "leftHand", -0.5 * arm, 0.7 * arm),
        (72, "leftHand", 0.25 * arm, -0.2 * arm),
    ]:
        animator.go_to(frame)
        animator.carry(role, left, up)
        animator.let_go()
        animator.reaches(role, shown[frame - 24][role] + (0, left, up), 0.1 * arm)
        animator.settled()
        shown[frame] = {role: animator.at(role) for role in WATCHED}
        assert shown[frame]["leftFoot"] == pytest.approx(rest["leftFoot"], abs=1e-3)

    animator.until(lambda: animator.frames() == [0, 24, 48, 72])
    for frame, moved in [(48, 36), (72, 60)]:
        animator.pull(animator.on_sheet(frame), animator.on_sheet(moved))
        animator.until(lambda moved=moved: moved in animator.frames())
    keyboard.press("Control+z")
    shown[36], frames = shown.pop(48), [0, 24, 36, 72]
    animator.until(lambda: animator.frames() == frames)

    page.reload()
    expect(page.locator("#timeline")).to_contain_text("Key 4 of 4")
    expect(page.get_by_role("button", name="Redo")).to_be_enabled()
    animator.running.kill()
    expect(page.locator("#alarm")).to_contain_text("The graph has stopped")

    launch.move_on()
    animator = Animator(launch, page, f"project:={project}")
    expect(page.locator("body")).to_have_attribute("data-character", name)
    animator.go_to(0)
    for frame in frames[1:]:
        keyboard.press("ArrowUp")
        expect(page.get_by_label("Frame", exact=True)).to_have_value(str(frame))
        for role in WATCHED:
            animator.reaches(role, shown[frame][role], 1e-3)
    played, mesh = Player(animator.export()), animator.rig()["mesh"]
    assert played.times[-1] == pytest.approx(5)
    world = played.matrices(np.array(frames) / 24)
    for role in WATCHED:
        path = (mesh["placement"] @ world[mesh["nodes"][animator.joint(role)]])[:, :3, 3]
        assert path == pytest.approx(np.array([shown[frame][role] for frame in frames]), abs=1e-3)


def test_the_tools_of_the_page(launch, page):
    animator = Animator(launch, page, "source:=virtual")
    for job in (
        keep_the_modes_apart,
        drag_turn_and_cancel,
        grab_with_two_touches_and_a_tracked_hand,
        edit_whole_poses,
        edit_keys,
        send_faster_than_the_graph_answers,
        keep_a_hostile_name_as_text,
        edit_the_keys_of_a_clip,
        export_a_walk_in_place,
        close_the_tab_in_a_drag,
    ):
        job(animator, page)
    assert "Traceback" not in animator.running.output


def keep_the_modes_apart(animator, page):
    transport, hands = animator.probe.latched("transport"), animator.probe.collect("hands/raw")
    page.keyboard.press("r")
    expect(page.locator("#toast")).to_have_text("Click a part first")
    animator.settled()
    assert (hands, transport()["state"]) == ([], "idle")
    animator.press("Perform", exact=True)
    animator.until(lambda: hands and hands[-1].width)
    page.keyboard.press("i")
    animator.press("Pose", exact=True)
    animator.face_the_front()
    animator.until(lambda: not hands[-1].width)
    assert animator.project()["undo"] == ""


def drag_turn_and_cancel(animator, page):
    mouse, keyboard = page.mouse, page.keyboard
    animator.go_to(12)
    wrist, elbow = animator.pixels("leftHand", "leftLowerArm")
    rest, standing = animator.at("leftHand"), animator.at("hips")
    mouse.move(*(wrist + elbow) / 2)
    expect(page.locator(".label")).to_have_text("Left lower arm")
    for cancel in (lambda: keyboard.press("Escape"), lambda: mouse.click(0, 0, button="right")):
        animator.carry("leftHand", -0.3, 0.2)
        cancel()
        animator.let_go()
        animator.reaches("leftHand", rest, 1e-4)
    assert animator.frames() == [0]

    animator.carry("leftHand", -0.3, 0.2)
    keyboard.press("y")
    animator.reaches("leftHand", np.add(rest, (0, -0.3, 0)))
    keyboard.press("y")
    mouse.wheel(0, 250)
    animator.until(lambda: animator.at("leftHand")[0] > rest[0] + 0.05)
    bent = animator.at("leftLowerArm")
    keyboard.down("Shift")
    mouse.wheel(0, 300)
    keyboard.up("Shift")
    animator.until(lambda: np.linalg.norm(animator.at("leftLowerArm") - bent) > 0.08)
    animator.let_go()

    # From the front, the head's red ring is a whole circle, and the two others cross it.
    page.get_by_label("Selected part").select_option(label="Head")
    (head,) = animator.pixels("head")
    animator.pull(np.add(head, (41, -41)), np.add(head, (0, -58)))
    animator.until(lambda: abs(animator.rotation("head").as_rotvec(True)[0] - 45) < 4)
    knob = animator.hips_control("turn")
    animator.pull(knob, np.add(knob, (44, 0)))
    animator.until(lambda: abs(animator.rotation("hips").as_rotvec(True)[2] - 30) < 1)
    animator.until(lambda: not animator.held())
    expect(page.get_by_label("Selected part").locator(":checked")).to_have_text("Hips")
    animator.settled()
    hips = animator.at("hips")
    keyboard.type("gz")
    mouse.move(*np.add(knob, (0, 0.2 * animator.metre)))
    animator.reaches("hips", np.add(hips, (0, 0, -0.2)))
    keyboard.press("Enter")
    keyboard.press("Alt+g")
    animator.reaches("hips", standing, 1e-3)


def violet(red, green, blue):
    return (blue > red + 15) & (red > green + 8) & (blue > 80)


def grab_with_two_touches_and_a_tracked_hand(animator, page):
    from tests.support.probe import hand_cloud

    animator.go_to(0)
    roles, screen = ("leftHand", "rightHand"), page.context.new_cdp_session(page)
    starts, rest = animator.pixels(*roles), [*map(animator.at, roles)]
    for kind, fraction in (("touchStart", 0), ("touchMove", 0.3), ("touchEnd", None)):
        ends = zip(starts, (-1, 1), strict=True) if fraction is not None else ()
        places = [start + fraction * animator.metre * np.array([way, 1]) for start, way in ends]
        points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(places)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        if fraction:
            animator.until(lambda: animator.held() == {*map(animator.joint, roles)})
    animator.until(lambda: not animator.held())
    animator.reaches("rightHand", np.add(rest[1], (0, 0.3, -0.3)))
    page.keyboard.press("Control+z")
    animator.reaches("leftHand", rest[0], 1e-4)
    assert page.evaluate("notes") == 0

    raw, node = animator.probe.publisher("hands/raw"), animator.probe.node
    for gap, notes in ((OPEN, 0), (SHUT, 1), (OPEN, 2)):
        cloud = hand_cloud(HandFrame(0, "world", (pinching("right", rest[1], gap),)))
        timer = node.create_timer(0.01, lambda cloud=cloud: raw.publish(cloud))
        animator.until(lambda: page.evaluate("told.pointers?.hands.length"))
        animator.until(lambda notes=notes: page.evaluate("notes") == notes)
        node.destroy_timer(timer)


def edit_whole_poses(animator, page):
    animator.until(lambda: violet(*animator.picture()).sum() > 50)  # the next key's onion skin
    keyboard, timeline = page.keyboard, animator.timeline
    left, right = animator.pixels("leftFoot", "rightFoot")
    page.mouse.click(*np.add(left, (0, 8)))
    keyboard.down("Shift")
    page.mouse.click(*np.add(right, (0, 8)))
    keyboard.up("Shift")
    keyboard.press("p")
    feet = sorted(map(animator.joint, ("leftFoot", "rightFoot")))
    animator.until(lambda: timeline()["pinned"] == feet)
    expect(page.get_by_label("Left foot is pinned")).to_be_visible()
    animator.press("Key selected only")
    animator.go_to(30)
    keyboard.press("i")
    animator.until(lambda: [key["whole"] for key in animator.project()["keys"]] == [1, 1, 0])
    animator.press("Key selected only")
    animator.press("Floor lock")
    animator.until(lambda: not timeline()["floor_lock"])

    animator.go_to(12)
    animator.settled()
    hand = animator.at("leftHand")
    keyboard.press("Control+c")
    page.get_by_label("Selected part").select_option(label="None selected")
    page.get_by_label("Selected part").blur()
    animator.go_to(60)
    keyboard.press("Shift+Control+v")
    animator.reaches("rightHand", hand * (1, -1, 1))
    animator.press("Mirror pose")
    animator.reaches("leftHand", hand)


def edit_keys(animator, page):
    keyboard, at = page.keyboard, animator.on_sheet

    def expect_keys(*frames):
        animator.until(lambda: animator.frames() == [*frames])

    expect_keys(0, 12, 30, 60)
    expect(page.locator("#timeline")).to_contain_text("Key 4 of 4")
    animator.pull(at(6), at(40))
    keyboard.down("Alt")
    animator.pull(at(30), at(100))
    keyboard.up("Alt")
    expect_keys(0, 12, 30, 60, 82, 100)
    keyboard.type("tt")
    kinds = [*["eased"] * 4, "linear", "linear"]
    animator.until(lambda: [key["interpolation"] for key in animator.project()["keys"]] == kinds)
    keyboard.press("x")
    expect_keys(0, 12, 30, 60)
    animator.press("Stretch")
    animator.enter("Length in seconds", 2.5)
    expect_keys(0, 6, 15, 30)
    page.get_by_label("Frame rate").select_option("48")
    expect_keys(0, 12, 30, 60)

    animator.until(lambda: animator.timeline()["fps"] == 48)
    page.mouse.move(*at(90, ".ruler"))
    page.mouse.wheel(0, -2000)
    animator.settled()
    page.mouse.click(*np.add(at(90, ".ruler"), (96, 0)))
    animator.until(lambda: animator.timeline()["frame"] == 92)
    keyboard.press("f")
    keyboard.press("Space")
    animator.until(lambda: animator.timeline()["playing"])
    animator.go_to(0)


def send_faster_than_the_graph_answers(animator, page):
    animator.settled()
    grab = {
        "type": "grab",
        "client": "a",
        "joint": animator.joint("hips"),
        "rotation": [0, 0, 0, 1],
    }

    def call(name, **arguments):
        service = f"keyframe_recorder/{name}"
        return {"type": "call", "id": 1, "service": service, "arguments": arguments}

    commands = [call("timeline/clear")]
    for frame in range(1, 6):
        commands += [call("timeline/seek", frame=frame)]
        place = np.add(animator.at("hips"), (0, 0, -0.05 * frame)).tolist()
        commands += [grab | {"event": event, "position": place} for event in ("down", "move", "up")]
    page.evaluate(BURST, [*commands, call("undo")])
    animator.until(lambda: animator.project()["redo"] == "Posed frame 5")
    assert animator.frames() == [0, 1, 2, 3, 4]


def keep_a_hostile_name_as_text(animator, page):
    variant = Variant()
    gltf, skin = variant.gltf, variant.gltf.tree["skins"][0]
    horn = gltf.add("nodes", {"name": HOSTILE, "translation": [0, 0.3, 0]})
    variant.nodes["chest"]["children"].append(horn)
    binds = gltf.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
    skin["joints"].append(horn)
    skin["inverseBindMatrices"] = gltf.add_accessor(np.vstack([binds, binds[:1]]).astype("<f4"))
    animator.drop("horned.glb", gltf.to_glb())
    expect(page.locator("body")).to_have_attribute("data-character", "horned.glb")
    animator.settled()
    page.get_by_label("Selected part").select_option(label=HOSTILE)
    page.keyboard.press("p")
    expect(page.get_by_label(f"{HOSTILE} is pinned")).to_be_visible()
    expect(page.locator("img[onerror]")).to_have_count(0)


def edit_the_keys_of_a_clip(animator, page):
    animator.drop("walk.bvh", data_file("bvh/cmu_12_01_walk.bvh").read_bytes())
    animator.press("Edit keys")
    animator.until(lambda: re.match(r"Put \d\d keys", animator.project()["undo"]))
    animator.face_the_front()
    expect(page.locator("#timeline")).to_contain_text(f"Key 1 of {len(animator.frames())}")
    page.keyboard.press("Shift+ArrowLeft")
    animator.until(lambda: animator.timeline()["frame"] == 0)
    animator.settled()
    start = animator.at("hips")
    page.keyboard.press("Shift+ArrowRight")
    animator.until(lambda: np.linalg.norm(animator.at("hips") - start) > 2)


def export_a_walk_in_place(animator, page):
    def travel():
        played = Player(animator.export(Travel="In place"))
        return np.ptp(played.paths(played.times)["hips"], axis=0).max()

    assert travel() < 0.5
    animator.drop("walk.bvh", data_file("bvh/cmu_12_01_walk.bvh").read_bytes())
    animator.press("Perform over it")
    animator.wait("told.project.stack.layers.length")
    assert travel() < 0.5
    animator.press("Pose", exact=True)
    animator.face_the_front()


def close_the_tab_in_a_drag(animator, page):
    from tests.support.probe import joints

    animator.press("Clear")
    animator.until(lambda: animator.frames() == [0])
    animator.go_to(20)
    page.keyboard.press("Home")
    page.get_by_label("Selected part").select_option(label="Hips")
    animator.settled()
    height = animator.at("hips")[2]
    page.mouse.move(550, 200)
    page.keyboard.type("gz")
    page.mouse.move(550, 260)
    animator.until(lambda: animator.held() and animator.at("hips")[2] < height - 0.2)
    animator.timeline, animator.project = map(animator.probe.latched, ("timeline", "project"))
    poses, hips = animator.probe.collect("pose", qos=1), animator.joint("hips")
    page.close()
    animator.until(lambda: not animator.held() and animator.frames() == [0, 20])
    poses.clear()
    assert joints(animator.until(lambda: poses)[-1])[hips, 2] < height - 0.2
