"""An animator's work in an emulated headset, on the real graph."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation

from tests.support.browser import instrument
from tests.support.graph import HANDPUPPET
from tests.support.headset import AT_EASE, Headset, emulate
from tests.support.rigs import Variant

GAMEPAD = "navigator.getGamepads = () => [{ connected: true, axes: [0, 0, 1, 0], buttons: [] }]"
KEY_LANE, TRACK = 0.014, -0.014  # on the ruler
RAISED, LOWERED = np.array([-0.05, 0.07, 0.03]), np.array([0.05, -0.07, 0.03])


def at_frame(frame, lane=TRACK):
    return (0.376 * (frame / 120 - 0.5), lane)


def reach_with_the_whole_body(vr):
    """And switch that off, since what follows takes the hips for a fixed point."""
    head = vr.seen("head")
    vr.move_wrists(right=("left", RAISED))
    vr.let_go()
    vr.wait("told.project.undo")
    assert np.linalg.norm(vr.seen("head") - head) > 0.004
    vr.poke("Undo", side="left")
    vr.await_seen("head", head, 0.001)
    assert vr.probe.set("keyframe_recorder", whole_body=False).successful


def block_out_a_wave(vr):
    """One wrist at 0, both at 48; then play, undo, and see what is kept."""
    right_at_rest = vr.seen("rightHand")
    vr.move_wrists(right=("left", RAISED))
    vr.let_go()
    vr.await_keys(0)
    first = vr.seen("leftHand")

    notes = vr.read("notes")
    vr.poke("Track", at_frame(48))
    vr.await_frame(48)
    assert vr.read("notes") > notes
    vr.move_wrists(right=("left", np.array([0, -0.12, 0.02])), left=("right", LOWERED))
    vr.let_go()
    vr.await_keys(0, 48)
    second = vr.seen("leftHand"), vr.seen("rightHand")
    assert first[1] - second[0][1] > 0.09
    assert right_at_rest[1] - second[1][1] > 0.04

    vr.poke("Play")
    vr.wait("told.timeline.playing && told.timeline.frame !== 48")
    vr.poke("Pause")
    vr.wait("!told.timeline.playing")
    vr.poke("Track", at_frame(48))
    vr.await_frame(48)
    vr.await_seen("leftHand", second[0])
    vr.await_seen("rightHand", second[1])

    vr.poke("Undo", side="left")
    vr.await_keys(0)
    vr.await_seen("leftHand", first)
    vr.await_seen("rightHand", right_at_rest)
    vr.poke("Redo", side="left")
    vr.await_keys(0, 48)
    vr.rest()


def test_the_job_with_hands_alone(launch, page):
    vr = Headset(launch, page)
    vr.put_on("hand")
    check_the_hands(vr)
    reach_with_the_whole_body(vr)
    block_out_a_wave(vr)
    edit_the_timeline(vr)
    nothing_is_pressed_by_accident(vr)
    move_the_menu_and_the_world(vr)
    see_through_and_find_the_sensor(vr)
    lose_a_hand_in_mid_grab(vr)
    record_a_take(vr)
    play_the_shot_and_change_actor(vr)
    assert (vr.running.stop(), "Traceback" in vr.running.output) == (0, False)


def check_the_hands(vr):
    vr.wait("told.hands?.length === 2")
    for hand in vr.read("told.hands"):
        joints, leftward = np.array(hand["joints"]), 1 if hand["side"] == "left" else -1
        own = Rotation.from_quat(hand["rotation"]).inv().apply(joints - joints[0])
        assert joints[0, 1] * leftward > 0.2
        assert own[12, 0] > 0.9 * np.linalg.norm(own[12])  # x runs to the middle knuckle
        assert own[7, 1] * leftward < 0 < own[22, 1] * leftward  # the index is on the inside
        assert min(hand["flexion"][1:]) > -0.5


def lose_a_hand_in_mid_grab(vr):
    vr.poke("Track", at_frame(24))
    vr.await_frame(24)
    goal = vr.move_wrists(left=("right", LOWERED))["right"]
    vr.read("device.hands.left.connected = false")
    vr.be_patient(0.5)
    vr.await_keys(0, 24)
    vr.await_holding()
    vr.await_seen("rightHand", goal, 0.03)
    vr.open("left")
    vr.read("device.hands.left.connected = true")


def edit_the_timeline(vr):
    vr.poke("Track", at_frame(48, KEY_LANE), at_frame(60, KEY_LANE), at_frame(72, KEY_LANE))
    vr.await_keys(0, 72)
    vr.poke("Tape", (0, 0), (0.02, 0), (0.044, 0))  # 14 mm a frame
    vr.await_frame(69)
    vr.poke("Next")
    vr.await_frame(72)
    vr.poke("Longer")
    vr.await_keys(0, 86)
    vr.poke("Shorter")
    vr.await_keys(0, 72)
    vr.poke("Delete key")
    vr.await_keys(0)
    vr.poke("Previous")
    vr.await_frame(0)
    vr.rest()


def nothing_is_pressed_by_accident(vr):
    def is_locked():
        vr.do("frame")
        return vr.read("named('Floor lock').action.on")

    sweep, from_behind = [(-0.2, 0, 0.002), (0, 0, 0.002)], [(0, 0, -0.05), (0, 0, 0.04)]
    glancing = [(-0.03, 0, 0.016), (0.03, 0, 0.002)]
    for path in ([(0.2, 0, 0.04), (0.2, 0, 0.002), *sweep[::-1]], from_behind, glancing):
        vr.do("trace", "right", "Floor lock", path)
        assert is_locked()
    vr.do("trace", "right", "Floor lock", [(0, 0, 0.04)])
    vr.do("look", 0)
    vr.poke("Floor lock")
    assert is_locked()
    vr.do("look", 0.6)
    vr.poke("Floor lock")
    vr.wait("!told.timeline.floor_lock")
    vr.rest()


def move_the_menu_and_the_world(vr):
    # With the menu carried on to the character, a pinch at it takes no part.
    bar, hips = np.array(vr.do("on", "Bar", [0, 0, 0])), vr.seen("hips")
    offset = hips - vr.do("on", "Menu", [0, 0, 0])
    vr.grips(right=bar)
    vr.close("right")
    vr.grips(right=bar + offset)
    vr.open("right")
    assert np.allclose(vr.do("on", "Menu", [0, 0, 0]), hips, atol=0.005)
    vr.grips(right=hips)
    vr.wait("told.room.busy.join() === 'right'")
    vr.close("right")
    vr.wait("told.pointers.hands.some((one) => one.closed === 1 && one.joint === null)")
    assert vr.read("told.timeline.held") == []
    vr.open("right")

    # A quarter turn of the rim brings the character's left side to the front.
    vr.grips(right=vr.do("on", "Turntable", [0, 0.52, 0]))
    front = vr.do("on", "Turntable", [0.52, 0, 0])
    vr.close("right")
    vr.grips(right=front)
    vr.open("right")
    vr.wait("Math.abs(told.room.heading + Math.PI / 2) < 0.02")

    scale, middle = vr.read("told.room.scale"), np.array([0, 1.5, -0.15])
    vr.grips(left=middle - (0.1, 0, 0), right=middle + np.array([0.1, 0, 0]))
    notes = vr.read("notes")
    vr.close("left", "right")
    vr.wait(f"told.room.busy.length === 2 && notes > {notes}")
    vr.grips(left=middle - (0.2, 0, 0), right=middle + np.array([0.2, 0, 0]))
    vr.open("left", "right")
    vr.await_seen("hips", middle + 2 * (hips - middle), 0.01)
    vr.wait(f"Math.abs(told.room.scale / {scale} - 0.5) < 0.01")

    vr.do("look", 0.1)
    vr.poke("Recentre")
    vr.await_seen("hips", hips)
    vr.do("look", 0.6)
    vr.poke("Arms low")
    assert vr.seen("head")[1] < 1.6 - 0.2
    vr.do("look", 0.8, 1.2)
    vr.poke("Arms low")
    vr.do("look", 0.6)
    vr.await_seen("hips", hips)
    assert len(vr.project()["keys"]) == 1

    vr.rest()
    vr.wait("!named('Warning').visible")
    vr.do("put", {"left": [-0.5, 1.5, -0.2]}, False)
    vr.wait("named('Warning').visible")
    vr.rest()


def see_through_and_find_the_sensor(vr):
    from sensor_msgs.msg import Image, PointCloud2

    camera = vr.probe.node.create_publisher(Image, "infrared", 1)
    desk = vr.probe.publisher("hands/raw")
    assert camera.get_subscription_count() == 0
    vr.poke("See-through")
    pixels = np.zeros((64, 64), np.uint8)
    pixels[:32, :32] = 255
    picture = Image(height=64, width=64, step=64, encoding="mono8", data=pixels.tobytes())

    def shown():
        camera.publish(picture)
        desk.publish(PointCloud2())
        if not vr.read("named('Infrared').visible && named('Sensor').visible"):
            return False
        left_eye, right_eye = np.hsplit(np.array(vr.picture().convert("L")), 2)
        return all(
            eye[20, 20] > 100 > max(eye[20, 220], eye[130, 5]) for eye in (left_eye, right_eye)
        )

    def placed():
        desk.publish(PointCloud2())  # its place lapses during a slow screenshot
        return np.allclose(vr.do("on", "Sensor", [0, 0, 0]), (0, 0.75, -0.4), atol=1e-3)

    vr.until(shown)
    vr.until(placed)
    vr.poke("See-through")
    vr.until(lambda: camera.get_subscription_count() == 0)


def record_a_take(vr):
    assert vr.probe.set("keyframe_recorder", count_in=0.0).successful
    vr.poke("Perform", side="left")
    vr.poke("Record", side="left")
    vr.rest()
    vr.wait("told.transport.state === 'recording' && told.controls.view === 'front'")
    hips = vr.seen("hips")

    def leans_right():
        vr.rest()
        vr.wait("told.hands.some((one) => one.side === 'right' && one.settled === 1)")
        vr.do("put", {"right": [0.33, *AT_EASE["right"][1:]]}, False)
        return any(vr.seen("hips")[0] > hips[0] + 0.02 for _ in range(30))

    vr.until(leans_right)
    vr.poke("Stop", side="left")
    vr.until(lambda: [take["state"] for take in vr.project()["takes"]] == ["whole"])


def play_the_shot_and_change_actor(vr):
    vr.call("shot/add_strip", take=str(vr.project()["takes"][0]["id"]))
    vr.call("shot/add_actor", name="Bob", y=1.0)
    bob = vr.read("told.shot.selected")
    vr.poke("Next actor", side="left")
    vr.wait(f"told.shot.selected !== {bob} && named('Actor {bob}')?.visible")
    vr.poke("Track", (0, TRACK), side="left")
    vr.wait("Math.abs(told.transport.playhead - told.shot.end / 2) < 0.05")
    vr.poke("Play shot", side="left")
    vr.wait("told.transport.running")


@pytest.fixture
def on_the_network(launch, page):
    """As `launch`, with HTTPS and a token, though still on loopback."""
    security = page.context.new_cdp_session(page)
    security.send("Security.setIgnoreCertificateErrors", {"ignore": True})

    def start(*arguments, name):
        usual = ("port:=0", "open_browser:=false", "network:=127.0.0.1")
        running = launch.start(HANDPUPPET, "launch", name, *usual, *arguments)
        running.url = running.wait_for(r"https://127\.0\.0\.1:\d+/\?token=[\w-]{19}")
        return running

    start.probe = launch.probe
    return start


def test_the_job_with_controllers_over_https(launch, on_the_network, page, tmp_path):
    giant = Variant().under(scale=(3, 3, 3)).save(tmp_path / "giant.glb")
    vr = Headset(on_the_network, page, f"character:={giant}")
    statuses = vr.probe.statuses()
    vr.put_on("controller")
    reach_with_the_whole_body(vr)
    block_out_a_wave(vr)
    use_the_thumbs(vr)
    be_watched(vr)
    lose_things_in_mid_grab(vr)
    steer_the_desktop(vr)
    token = vr.running.url.partition("=")[2]
    assert token not in page.url + str(vr.until(lambda: statuses.get("/puppet/renderer")))


def use_the_thumbs(vr):
    from std_srvs.srv import Trigger

    vr.close("left", button="x-button")
    vr.await_frame(0)
    hips = vr.seen("hips")
    vr.close("right", button="squeeze")
    vr.do("put", {"right": np.add(AT_EASE["right"], (0.1, 0, 0)).tolist()}, False)
    vr.open("right", button="squeeze")
    vr.await_seen("hips", hips + np.array([0.1, 0, 0]))
    vr.read("device.controllers.left.updateAxes('thumbstick', 0, 1)")
    vr.until(lambda: vr.seen("hips")[2] < hips[2] - 0.02)
    vr.read("device.controllers.left.updateAxes('thumbstick', 0, 0)")

    # Turned in the chair, and recentred: the character is in front again.
    vr.do("look", 0.6, np.pi / 2)
    assert vr.probe.call(Trigger, "renderer/recentre").success
    vr.await_seen("hips", (hips[2], hips[1], -hips[0]))
    vr.wait("Math.abs(told.head.position[0] + 0.4) + Math.abs(told.head.rotation[2]) < 1e-3")
    vr.do("look", 0.6)
    vr.close("right", button="thumbstick")
    vr.await_seen("hips", hips)
    vr.rest()


def be_watched(vr):
    from geometry_msgs.msg import Twist, Vector3

    desk = vr.page.context.browser.new_page(ignore_https_errors=True)
    desk.set_default_timeout(90_000)
    emulate(desk)
    instrument(desk)
    desk.goto(vr.running.url.partition("?")[0])
    desk.get_by_label("Token").fill(vr.running.url.partition("=")[2])
    desk.get_by_role("button", name="Enter").click()
    desk.wait_for_selector("body[data-character][data-mode=pose]")
    desk.wait_for_function("() => named('Animator').visible && told.project.keys.length === 2")
    head = desk.evaluate("() => named('Animator').position.toArray()")
    assert np.allclose(vr.do("inRig", head, 1), (0, 1.6, 0), atol=1e-3)
    desk.get_by_role("button", name="Back", exact=True).click()
    desk.get_by_role("button", name="Next key").click()
    vr.await_frame(48)
    assert vr.read("told.controls.view") == "front"  # as the animator has it
    desk.close()
    vr.read("device.updateVisibilityState('hidden')")
    vr.wait("told.controls.view === 'back'")
    vr.read("device.updateVisibilityState('visible')")
    vr.wait("told.controls.view === 'front'")

    hips, pad = vr.seen("hips"), vr.probe.publisher("navigation", Twist)
    vr.until(
        lambda: pad.publish(Twist(linear=Vector3(y=1.0))) or vr.seen("hips")[0] > hips[0] + 0.02
    )
    vr.wait("told.navigation === null")
    vr.do("frame")
    assert np.allclose(vr.seen("hips"), vr.seen("hips"), atol=1e-6)


def lose_things_in_mid_grab(vr):
    losses = {
        12: (
            "device.controllers.right.connected = false",
            "device.controllers.right.connected = true",
        ),
        24: ("(window.cut = true, socket.close())", "window.cut = false"),
        30: ("window.stalled = true", "(window.stalled = false, socket.send())"),
        36: ("device.updateVisibilityState('hidden')", "device.updateVisibilityState('visible')"),
        60: ("device.activeSession.end()", "0"),
    }
    keys = [0, 48]
    for frame, (lose, restore) in losses.items():
        assert vr.probe.ask("keyframe_recorder/timeline/seek", frame=frame).successful
        vr.await_frame(frame)
        vr.move_wrists(right=("left", np.array([-0.015, 0, 0.035 * (-1) ** len(keys)])))
        held_at = vr.at("leftHand")
        vr.read(lose)
        keys = sorted([*keys, frame])
        vr.until(lambda keys=keys: [key["frame"] for key in vr.project()["keys"]] == keys)
        vr.until(lambda: not vr.timeline()["held"])
        assert np.linalg.norm(vr.at("leftHand") - held_at) < 0.005
        vr.read("device.controllers.right.setButtonValueImmediate('trigger', 0)")
        vr.read(restore)
        vr.wait(f"told.project.keys.length === {len(keys)}")
        vr.await_holding()
    vr.wait("told.worn === false && told.room.busy.length === 0 && !named('Menu')")
    expect(vr.page.get_by_role("button", name="Enter VR")).to_be_enabled()


def steer_the_desktop(vr):
    from geometry_msgs.msg import PoseStamped

    views = vr.probe.collect("view", PoseStamped)
    vr.read(f"void ({GAMEPAD})")
    vr.until(lambda: len(views) > 10 and views[-1].pose.position.y < 0)  # it began on the left
    vr.read("void (navigator.getGamepads = () => [])")
    vr.wait("told.navigation === null")
    vr.read("void (navigator.xr.isSessionSupported = async () => false)")
    vr.page.get_by_role("button", name="Enter VR").press("Enter")
    expect(vr.page.locator("#toast")).to_contain_text("No headset was found")
