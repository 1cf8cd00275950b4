"""The project's timeline, on whichever character is on the stage."""

from typing import cast

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.formats.character import dressed
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.editor import Editor
from hand_puppet_nodes.posing.hand_keys import CLIENT, HandKeys
from hand_puppet_nodes.posing.state import Guides, Held, Mode, TimelineState
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.rig.skin import NO_SKIN, Skin
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.recorder import RecorderSettings

_IDLE_PERIOD = 0.05  # seconds between poses while nothing moves


class PosingDesk:
    """A character with no keys is shown another's, which an edit copies to make its own."""

    def __init__(self, project: Project, settings: RecorderSettings) -> None:
        self._project, self.settings = project, settings
        self._rig: Rig | None = None
        self._editor: Editor | None = None
        self._stored: Timeline | None = None  # what the editor's was made from
        self._sent: tuple[object, float] = (None, 0.0)
        self.on_stage, self.finished = False, False
        self.hand_keys = HandKeys()

    @property
    def wanted(self) -> bool:
        return self.settings.mode == "pose" and self._rig is not None

    @property
    def rig(self) -> int:
        return self._rig.id if self._rig else 0

    def hear_rig(self, rig: Rig) -> None:
        self.settle()
        self._rig = rig
        self._project.choose_character(rig)

    def settle(self) -> None:
        self.hand_keys.cancel()
        if self._editor:
            self._editor.settle()

    def editor(self) -> Editor:
        if self.settings.mode != "pose":
            raise PuppetError(
                f"the studio is {self.settings.mode}ing; set the parameter 'mode' to pose first"
            )
        return self._up_to_date()

    def timeline(self) -> Timeline:
        """To be exported."""
        self.settle()
        timeline, project = self._up_to_date().timeline, self._project
        if project.timelines and not project.timeline:
            others = listing(one.rig.name for one in project.timelines)
            raise PuppetError(
                f"{timeline.rig.name} has no keys; pose it, or go back to {others} for those"
            )
        return timeline

    def step(self, dt: float) -> Pose | None:
        """As the playback of a take has it."""
        editor, (before, waited) = self._up_to_date(), self._sent
        editor.advance(dt)
        editor.solve()
        if (posture := self.hand_keys.step(editor, dt)) is before and waited + dt < _IDLE_PERIOD:
            self._sent = before, waited + dt
            return None
        self._sent = posture, 0.0
        return Pose(0, editor.body.rig.id, editor.body.pose(posture))

    def guides(self) -> Guides | None:
        editor = self._up_to_date() if self.on_stage else None
        return (
            editor.guide.news(editor.frame, editor.selected)
            if editor and not editor.playing
            else None
        )

    def state(self) -> TimelineState:
        settings, editor = self.settings, self._up_to_date() if self.wanted else None
        timeline = editor.timeline if editor else self._project.timeline
        holds = editor.gesture.holds if editor and editor.gesture else {}
        hands = (
            [editor.body.rig.roles[s + "Hand"] for s in self.hand_keys.counting] if editor else []
        )
        return TimelineState(
            cast(Mode, settings.mode),
            self.on_stage,
            editor.body.rig.id if editor else None,
            timeline.fps if timeline else Timeline.fps,
            timeline.length if timeline else Timeline.length,
            editor.frame if editor else 0,
            bool(editor and editor.playing),
            settings.loop,
            settings.floor_lock,
            settings.key_selected,
            editor.selected if editor else [],
            sorted(editor.timeline.pins) if editor else [],
            [Held(client, hold.joint) for client, hold in holds.items()]
            + [Held(CLIENT, joint) for joint in hands],
            bool(editor and editor.copied is not None),
        )

    def _up_to_date(self) -> Editor:
        if (rig := self._rig) is None:
            raise PuppetError("there is no character yet")
        editor, stored, settings = self._editor, self._project.timeline, self.settings
        if editor is None or editor.body.rig.id != rig.id:
            body, frame = Body(rig, _skin(rig)), editor.frame if editor else 0
            editor = self._editor = Editor(body, _fitted(stored, body), self._keep)
            editor.seek(frame)
        elif stored is not self._stored:
            editor.show(_fitted(stored, editor.body))
        self._stored = stored
        editor.floor_lock, editor.key_selected, editor.loop = (
            settings.floor_lock,
            settings.key_selected,
            settings.loop,
        )
        return editor

    def _keep(self, description: str, timeline: Timeline) -> None:
        self._project.set_timeline(description, timeline)
        self._stored = timeline


def _skin(rig: Rig) -> Skin:
    try:
        return dressed(rig).skin
    except (PuppetError, LookupError):  # on another host, or changed since; its bones will do
        return NO_SKIN


def _fitted(timeline: Timeline | None, body: Body) -> Timeline:
    if timeline is None or timeline.rig.id == body.rig.id:
        return timeline or Timeline.new(body.rig)
    from hand_puppet_nodes.posing.motions import refitted  # slow to import, and seldom needed

    return refitted(timeline, Body(timeline.rig, _skin(timeline.rig)), body)
