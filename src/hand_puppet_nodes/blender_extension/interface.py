"""The operators, the sidebar's panel and the entry in File > Import."""

from collections.abc import Generator
from concurrent.futures import Future, wait
from pathlib import Path
from textwrap import wrap
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from . import actions, importing, live, scene, sending
from .studio import RefusalError, Studio, in_background

Steps = Generator[Future[Any] | None, None, str]  # yields what to wait for, and returns a message

_POLL, _LIVE_RATE = 0.02, 120
_COLUMNS = 34  # of a message in the sidebar


class State:
    """What the panel shows, and the live link if one is open."""

    message = ""
    is_working = False
    link: live.LiveLink | None = None


class Settings(bpy.types.PropertyGroup):
    port: IntProperty(name="Port", description="The studio's", default=8765, min=1, max=65535)
    puppet: StringProperty(name="Puppet", description="Its namespace, if the studio has several")
    take: StringProperty(name="Take", description="A take's number or name; else the newest")
    tolerance: FloatProperty(
        name="Tolerance (mm)",
        description="How far a bone may be from the stage's before a breakdown key is added",
        default=0.1,
        min=0.01,
        max=1000,
    )


def _studio() -> Studio:
    settings = bpy.context.scene.hand_puppet
    return Studio(settings.port, settings.puppet)


class Waiting:
    """The base of an operator that waits for the studio.

    Run from a button, it is modal and Blender stays usable. Run from a script, it blocks until it
    is done.
    """

    report: Any

    def steps(self) -> Steps:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not State.is_working

    def execute(self, context: Any) -> set[str]:
        self._begin()
        while (outcome := self._advance()) is None:
            wait([self._awaited] if self._awaited else [])
        return outcome

    def invoke(self, context: Any, event: Any) -> set[str]:
        self._begin()
        if outcome := self._advance():
            return outcome
        State.is_working, State.message = True, "Waiting for the studio. Esc cancels"
        self._timer = context.window_manager.event_timer_add(_POLL, window=context.window)
        context.window_manager.modal_handler_add(self)
        live.redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        outcome: set[str] | None = None
        if event.type == "ESC":
            outcome, State.message = {"CANCELLED"}, ""
        elif event.type == "TIMER" and (self._awaited is None or self._awaited.done()):
            try:
                outcome = self._advance()
            except BaseException:
                self.cancel(context)
                raise
        if outcome:
            self.cancel(context)
        return outcome or {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        State.is_working = False
        context.window_manager.event_timer_remove(self._timer)
        self._steps.close()
        live.redraw()

    def _begin(self) -> None:
        self._steps = self.steps()
        self._awaited: Future[Any] | None = None

    def _advance(self) -> set[str] | None:
        try:
            if self._awaited:
                self._awaited.result()
            self._awaited = next(self._steps)
        except StopIteration as done:
            State.message = done.value
            self.report({"INFO"}, done.value)
            return {"FINISHED"}
        except RefusalError as error:
            State.message = str(error)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return None


class Send(Waiting, bpy.types.Operator):
    """Send the selected armature and its meshes to the studio, or any other object as a prop"""

    bl_idname, bl_label = "hand_puppet.send", "Send to Studio"
    add: BoolProperty(name="Add", description="Beside the shot's actors", options={"SKIP_SAVE"})

    def steps(self) -> Steps:
        active = bpy.context.view_layer.objects.active
        is_prop = active and active.type in ("MESH", "EMPTY") and not scene.armature_in_use()
        name, studio = (active if is_prop else scene.required_armature()).name, _studio()
        route = "/prop" if is_prop else "/actor" if self.add else "/character"
        yield in_background(studio.greet)
        yield studio.upload(
            route, f"{name.replace('/', '_')}.glb", sending.model_of(scene.found(name))
        )
        yield studio.ask("/blender/rate", scene.described([]))
        return f"Sent {name}"


class SendAction(Waiting, bpy.types.Operator):
    """Send the armature's Action to the studio as a take, to reduce it or to perform over it"""

    bl_idname, bl_label = "hand_puppet.send_action", "Send Action"

    def steps(self) -> Steps:
        stop_link()
        name, studio = scene.required_armature().name, _studio()
        yield in_background(studio.greet)
        request = yield from sending.sampled_action(scene.found(name))
        yield studio.ask("/blender/action", request)
        return f"Sent {request['action']}"


class BringBack(Waiting, bpy.types.Operator):
    """Bring animation from the studio as new Actions on your own objects"""

    bl_idname, bl_label, bl_options = "hand_puppet.bring_back", "Bring Back", {"UNDO"}
    what: EnumProperty(
        name="What",
        items=[
            ("take", "Take", "A take, as it is trimmed"),
            ("keys", "Keys", "The keys that are being posed"),
            ("shot", "Shot", "Every actor and camera of the shot"),
        ],
    )

    def steps(self) -> Steps:
        stop_link()
        own, is_shot = bpy.context.scene, self.what == "shot"
        first = scene.armature_in_use() if is_shot else scene.required_armature()
        kinds = ("ARMATURE", "CAMERA", "MESH", "EMPTY") if is_shot else ()
        others = [one for one in own.objects if one != first and one.type in kinds]
        request = scene.described([first] * bool(first) + others) | {
            "what": self.what,
            "take": own.hand_puppet.take,
            "tolerance": own.hand_puppet.tolerance,
            "is_rate_free": scene.is_rate_free(),
        }
        yield (answer := _studio().ask("/blender/curves", request))
        return actions.bring_in(answer.result())


class Live(bpy.types.Operator):
    """Have the selected armature follow the performance, or stop that"""

    bl_idname, bl_label = "hand_puppet.live", "Live Link"

    def execute(self, context: Any) -> set[str]:
        if State.link:
            stop_link()
            return {"FINISHED"}
        try:
            State.link, State.message = live.LiveLink(_studio(), scene.required_armature()), ""
        except RefusalError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if not bpy.app.timers.is_registered(follow):
            bpy.app.timers.register(follow)
        return {"FINISHED"}


def follow() -> float | None:
    """The live link's timer: shows the newest pose, and returns the seconds until the next call."""
    try:
        if State.link and State.link.show():
            live.redraw()
    except RefusalError as error:
        State.message = str(error)
        stop_link()
    return 1 / _LIVE_RATE if State.link else None


@bpy.app.handlers.persistent
def stop_link(*_: object) -> None:
    """Closes the live link. It also runs before a save or a load, so no file keeps a live pose."""
    if link := State.link:
        State.link = None
        link.close()
        live.redraw()


class Import(bpy.types.Operator, ImportHelper):
    """Import a glTF, with its cubic keys as Bézier keys that play exactly as they do"""

    bl_idname, bl_label, bl_options = "hand_puppet.import_gltf", "Import glTF", {"UNDO"}
    filter_glob: StringProperty(default="*.glb;*.gltf", options={"HIDDEN"})

    def execute(self, context: Any) -> set[str]:
        try:
            self.report({"INFO"}, importing.import_gltf(Path(bpy.path.abspath(self.filepath))))
        except RefusalError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class Panel(bpy.types.Panel):
    bl_idname, bl_label, bl_category = "HAND_PUPPET_PT_studio", "Hand Puppet", "Hand Puppet"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.hand_puppet
        column = layout.column(align=True)
        column.operator(Send.bl_idname, icon="EXPORT")
        column.operator(Send.bl_idname, text="Add to Shot", icon="ADD").add = True
        column.operator(SendAction.bl_idname, icon="ACTION")
        layout.operator(Live.bl_idname, icon="LINKED", depress=bool(State.link))
        layout.label(text="Bring back")
        row = layout.row(align=True)
        for what in ("take", "keys", "shot"):
            row.operator(BringBack.bl_idname, text=what.title()).what = what
        for name in ("take", "tolerance", "port", "puppet"):
            layout.prop(settings, name)
        column = layout.column(align=True)
        for line in wrap(State.message, _COLUMNS):
            column.label(text=line)


def _import_entry(menu: Any, context: Any) -> None:
    menu.layout.operator(Import.bl_idname, text="glTF with Exact Curves (.glb/.gltf)")


_CLASSES = (Settings, Send, SendAction, BringBack, Live, Import, Panel)


def register() -> None:
    for kind in _CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.hand_puppet = bpy.props.PointerProperty(type=Settings)
    bpy.types.TOPBAR_MT_file_import.append(_import_entry)
    for handlers in (bpy.app.handlers.load_pre, bpy.app.handlers.save_pre):
        handlers.append(stop_link)


def unregister() -> None:
    stop_link()
    for handlers in (bpy.app.handlers.load_pre, bpy.app.handlers.save_pre):
        handlers.remove(stop_link)
    bpy.types.TOPBAR_MT_file_import.remove(_import_entry)
    del bpy.types.Scene.hand_puppet
    for kind in reversed(_CLASSES):
        bpy.utils.unregister_class(kind)
