"""Freeing the space of whatever no step of a project's history refers to."""

from collections.abc import Iterable
from json import dumps

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import MANNEQUIN
from hand_puppet_nodes.project.characters import copied_rig
from hand_puppet_nodes.project.contents import Work, retargeted_key
from hand_puppet_nodes.project.keys import read_headers
from hand_puppet_nodes.project.meshes import read_meshes
from hand_puppet_nodes.project.store import LISTED, Store
from hand_puppet_nodes.shot.model import ClipSource, KeysSource, Source
from hand_puppet_nodes.shot.takes import Take

_AT_ONCE = 50  # blobs


def purge(store: Store, spared: int = 2**31) -> None:
    """Deletes unused chunks, blobs and characters, unless a step of the history is damaged.

    Takes whose ids are `spared` or higher are left alone.
    """
    catalogue, history = store.load()
    try:
        takes, blobs, rigs = _used(store, (step.read() for step in history.steps))
    except PuppetError:
        return
    stored = {take for (take,) in store.query("SELECT DISTINCT take FROM chunks")}
    if {take.id for take in takes} - stored:
        return  # an id is damaged, so what seems unused may not be
    source = catalogue.settings.get("ik_solver", {}).get("character", MANNEQUIN)
    ids, hands = ([getattr(take, name) for take in takes] for name in ("id", "hands"))
    with store.transaction("saved") as database:
        unused = f"take NOT IN {LISTED} AND (track != 'hands' OR take NOT IN {LISTED}) AND take < ?"
        database.execute(f"DELETE FROM chunks WHERE {unused}", [dumps(ids), dumps(hands), spared])
        database.execute(f"DELETE FROM blobs WHERE key NOT IN {LISTED}", [dumps([*blobs])])
        kept = dumps([*rigs, copied_rig(store, source) or 0])
        query = f"DELETE FROM characters WHERE id NOT IN {LISTED} AND source IS NOT ?"
        database.execute(query, [kept, source])
        database.executescript("PRAGMA incremental_vacuum")


def _used(store: Store, works: Iterable[Work]) -> tuple[set[Take], set[str], set[int]]:
    """The takes, the blobs' keys and the rigs' ids that any of these works refers to."""
    takes, sources, meshes = set[Take](), set[tuple[Source, int]](), set[str]()
    blobs, rigs = set[str](), set[int]()
    for work in works:  # one at a time, since a long history would not fit in memory
        takes.update(work.takes)
        sources.update(work.sources())
        meshes.update(work.meshes)
        rigs |= {actor.rig for shot in work.shots for actor in shot.actors}
        rigs |= {one.rig for one in work.corrections}
        blobs |= {shot.sound.file.key for shot in work.shots if shot.sound}
        blobs |= {work.clip.file.key} if work.clip and work.clip.file else set()
    rigs |= {take.rig for take in takes} | {rig for _, rig in sources}
    blobs |= meshes | {retargeted_key(*one) for one in sources}
    blobs |= {one.file.key for one, _ in sources if isinstance(one, ClipSource)}
    blobs |= (timelines := {one.key for one, _ in sources if isinstance(one, KeysSource)})
    for some in _batches([*meshes]):
        blobs |= {one.mesh.digest for one in read_meshes(store, Work(meshes=(*some,)))}
    for header in (one for some in _batches([*timelines]) for one in read_headers(store, some)):
        blobs.update(header.keys)
        rigs.add(header.rig)
    return takes, blobs, rigs


def _batches(keys: list[str]) -> list[list[str]]:
    return [keys[first : first + _AT_ONCE] for first in range(0, len(keys), _AT_ONCE)]
