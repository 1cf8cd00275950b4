"""Recording takes. Like a step, the recorder takes its time only from the stamps it receives."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from hand_puppet_nodes.devices.demo import FRAME_ID as DEMO
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import LONGEST, RESTART, SECOND
from hand_puppet_nodes.motion.cues import AT_ONCE, EVERY_STEP, Cue
from hand_puppet_nodes.performance.hands.frame import WORLD, HandFrame
from hand_puppet_nodes.performance.marionette.walking.ground import FLAT, Ground
from hand_puppet_nodes.project.chunks import CUES, GROUNDS, HANDS, POSES
from hand_puppet_nodes.project.contents import Recording
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.shot.takes import Take, today

WARNING = SECOND // 5  # notice of a restart, so that all steps make it on one frame
SETTLING = 1.5  # seconds of count-in in which hands have time to settle anew
_LEAP = 60 * SECOND  # a longer jump forward means that the source's clock changed
_DEMO_LINGERS = SECOND // 2  # longer than the identifier keeps the hands of a source that stopped


@dataclass(frozen=True)
class RecorderSettings(Settings):
    project: str = setting(
        "", "The project file; empty for one in the user's data folder.", fixed=True
    )
    keep_settings: bool = setting(
        True, "Whether the project keeps this launch's settings, or only its character.", fixed=True
    )
    mode: str = setting(
        "perform",
        "Whether you perform the character, pose it, or bend a mesh.",
        among=("perform", "pose", "deform"),
    )
    floor_lock: bool = setting(True, "In posing, what touches the floor stays where it is.")
    whole_body: bool = setting(True, "In posing, the spine and the hips follow a dragged hand.")
    key_selected: bool = setting(False, "Key only the selected parts, and what a grab changes.")
    loop: bool = setting(True, "In posing, playback loops until it is paused.")
    count_in: float = setting(
        3.0, "The seconds from asking to record until the take begins.", within=(0, 60)
    )
    automatic: bool = setting(False, "Record whenever hands are in view.")
    leave_time: float = setting(
        1.0, "An automatic take ends after this many seconds with no hands.", within=(0.25, 60)
    )
    from_mark: bool = setting(
        True, "Begin each take from rest on the mark, so that it solves again exactly."
    )
    record_button: int = setting(
        6, "The button on `joy` that starts and stops a take; 6 is Start.", within=(-1, 63)
    )


@dataclass
class Attempt:
    """A take that is being recorded, from the lead-in at which its raw hands begin."""

    id: int
    mark: int  # the lead-in begins after this stamp
    start: int | None  # None to begin when a hand takes control
    end: int
    automatic: bool
    take: Take | None = None  # once it has begun
    performed: bool = False  # whether any hand has been in it
    is_empty: bool = True  # no frame has been stored for it yet
    first: int | None = None  # the stamp of the first frame that the steps had after the mark
    has_raw: bool = False
    only_hands: bool = False  # its poses are recorded into the shot


class Recorder:
    def __init__(
        self, project: Project, settings: RecorderSettings, send: Callable[[Cue], None]
    ) -> None:
        self.project, self.settings, self._send = project, settings, send
        self.attempt: Attempt | None = None
        self.rig: Rig | None = None
        self.steps: dict[str, Cue] = {}  # each step's latest settings
        self.latest, self._ground = 0, FLAT
        self._heard = {HANDS.name: 0, POSES.name: 0}
        self._behind = ""  # the stream that is still on the clock from before a jump
        self._hands_seen, self._held_back = 0, False
        self._demo_seen: int | None = None

    def configure(self, settings: RecorderSettings) -> None:
        """Applies new settings. Automatic recording starts afresh when it is switched on."""
        self._held_back &= self.settings.automatic
        self.settings = settings

    def record(self) -> None:
        self._open(self.settings.count_in, automatic=False)

    def keep_hands(self, number: int, restart: bool) -> None:
        """Records only the raw hands, until `stop`, for a take whose poses `Capture` records."""
        self._open(self.settings.count_in, False, restart, number).only_hands = True

    def stop(self) -> list[Recording]:
        """Ends the recording, and returns it unless it was still counting in."""
        self._held_back |= bool(self.attempt)  # the next automatic one waits for new hands
        return self._close()

    def require_rest(self) -> None:
        if self.attempt and not self.attempt.only_hands:
            raise PuppetError("a take is being recorded; stop it first")

    def require_performing(self) -> None:
        if self.settings.mode != "perform":
            doing = "posing" if self.settings.mode == "pose" else "bending a mesh"
            raise PuppetError(f"the studio is {doing}; set the mode to perform first")
        if self.rig is None:
            raise PuppetError("there is no character yet")
        if self.project.saver.problem:
            raise PuppetError(self.project.saver.problem)

    def hear_rig(self, rig: Rig) -> None:
        before, self.rig = self.rig, rig
        if before and before.id != rig.id and self.attempt and self.attempt.take:
            self._go_on()

    def hear_cue(self, cue: Cue) -> None:
        self.steps[cue.node] = cue
        if self.attempt:
            self.project.append(self.attempt.id, CUES, cue)

    def hear_ground(self, ground: Ground) -> None:
        self._ground = ground
        if self.attempt:
            self.project.append(self.attempt.id, GROUNDS, (self.latest, ground))

    def hear_raw(self, frame: HandFrame) -> None:
        if frame.frame_id == DEMO:
            self._demo_seen = frame.stamp
        timely = self._in_time(HANDS.name, frame.stamp)
        if timely and (attempt := self.attempt) and frame.stamp > attempt.mark:
            if not attempt.has_raw and attempt.first and attempt.first < frame.stamp:
                # The source was silent, so the steps restarted with no hands in view.
                self.project.append(attempt.id, HANDS, HandFrame(attempt.first, WORLD))
            attempt.is_empty, attempt.has_raw = False, True
            self.project.append(attempt.id, HANDS, frame)

    def hear_hands(self, frame: HandFrame, may_begin: bool = True) -> None:
        attempt, stamp = self.attempt, frame.stamp
        if frame.hands or stamp < self._hands_seen - RESTART:
            self._hands_seen = stamp
        gone = stamp - self._hands_seen > self.settings.leave_time * SECOND
        self._held_back &= not gone
        if attempt:
            attempt.performed |= bool(frame.hands)
            attempt.first = attempt.first or (stamp if stamp > attempt.mark else None)
        if attempt is None:
            self._set_clock(stamp, behind="")
            is_demo = self._demo_seen is not None and abs(stamp - self._demo_seen) < _DEMO_LINGERS
            performer = bool(frame.hands) and not is_demo
            self._held_back |= performer and not may_begin
            if self.settings.automatic and performer and not self._held_back and self.rig:
                self._open(None, automatic=True)
        elif attempt.automatic and gone:
            self._close()
        elif attempt.start is None and stamp > attempt.mark:
            attempt.start = stamp if any(hand.settled >= 1.0 for hand in frame.hands) else None

    def hear_pose(self, pose: RigPose) -> None:
        if not (self._in_time(POSES.name, pose.stamp) and (attempt := self.attempt) and self.rig):
            return
        if (
            attempt.only_hands
            or attempt.start is None
            or pose.stamp < attempt.start
            or pose.stamp <= attempt.end
        ):
            return
        if (pose.rig, len(pose.joints)) == (self.rig.id, len(self.rig.skeleton.names)):
            attempt.take = attempt.take or self._begin(attempt.id, self.rig, pose.stamp)
            attempt.end, attempt.is_empty = pose.stamp, False
            self.project.append(attempt.id, POSES, pose)
            if pose.stamp - attempt.take.start >= LONGEST:
                self._go_on()

    def _open(
        self, count_in: float | None, automatic: bool, restart: bool = True, number: int = 0
    ) -> Attempt:
        if restart:
            self.require_performing()
        restart &= self.settings.from_mark
        mark = self.latest + WARNING if restart else self.latest - 1
        start = None if count_in is None else max(self.latest + round(count_in * SECOND), mark + 1)
        own = number or self.project.new_take_id()
        self.attempt = Attempt(own, mark, start, mark, automatic)
        for cue in self.steps.values():
            self.project.append(own, CUES, replace(cue, after=AT_ONCE, action=""))
        if len(self._ground.triangles):
            self.project.append(own, GROUNDS, (0, self._ground))
        if restart:
            for cue in restart_cues(mark, SETTLING if count_in is None else count_in):
                self._send(cue)
        return self.attempt

    def _begin(self, number: int, rig: Rig, stamp: int) -> Take:
        take = Take(number, f"Take {number}", today(), rig.id, rig.name, number, stamp, stamp)
        self.project.begin(Recording(take))
        return take

    def _close(self, keep: bool = True) -> list[Recording]:
        attempt, self.attempt = self.attempt, None
        if attempt is None or attempt.take is None:
            return []
        return self.project.finish({attempt.id: attempt.end} if keep else {})

    def _go_on(self, jump: int = 0) -> None:
        """Continues recording in a new take, since a take has one character, clock and limit."""
        if (attempt := self.attempt) and not attempt.only_hands:
            self._close(keep=attempt.performed)
            left = (
                None
                if attempt.start is None
                else max(attempt.start + jump - self.latest, 0) / SECOND
            )
            unused = attempt.id if attempt.is_empty else 0
            self._open(left, attempt.automatic, attempt.take is None, unused)

    def _set_clock(self, stamp: int, behind: str) -> None:
        self.latest, self._heard, self._behind = stamp, dict.fromkeys(self._heard, stamp), behind

    def _in_time(self, track: str, stamp: int) -> bool:
        """Whether to record a value with this stamp. It follows a jump, as when a bag loops."""
        if self.attempt is None or (track == self._behind and abs(stamp - self.latest) > RESTART):
            return False
        self._behind = "" if track == self._behind else self._behind
        if not self._heard[track] - RESTART < stamp < self.latest + _LEAP:
            jump = stamp - self.latest
            self._set_clock(stamp, behind=next(other for other in self._heard if other != track))
            self._go_on(jump)
        self.latest, self._heard[track] = max(self.latest, stamp), stamp
        return True


def restart_cues(after: int, count_in: float) -> list[Cue]:
    """The cues that restart the steps. With a short count-in, the hands in view keep control."""
    quick = [Cue("hand_identifier", after, "settle")] if count_in < SETTLING else []
    return [Cue(EVERY_STEP, after, "restart"), *quick]
