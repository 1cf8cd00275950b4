"""Giving back the space of whatever no step of a project's history refers to."""

from json import dumps

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import MANNEQUIN
from hand_puppet_nodes.project.characters import copied_rig
from hand_puppet_nodes.project.contents import Work, retargeted_key
from hand_puppet_nodes.project.keys import read_header
from hand_puppet_nodes.project.meshes import read_meshes
from hand_puppet_nodes.project.store import LISTED, Store
from hand_puppet_nodes.shot.model import ClipSource, KeysSource
from hand_puppet_nodes.shot.takes import Take


def purge(store: Store, spared: int = 2**31) -> None:
    """No take is touched from the id that is `spared` on, nor anything if a step is damaged."""
    catalogue, history = store.load()
    try:
        takes, blobs, rigs = _used(store, [step.work for step in history.steps])
    except PuppetError:
        return
    stored = {take for (take,) in store.query("SELECT DISTINCT take FROM chunks")}
    if {take.id for take in takes} - stored:
        return  # its list is damaged, so what seems unused may not be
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


def _used(store: Store, works: list[Work]) -> tuple[set[Take], set[str], set[int]]:
    takes = {take for work in works for take in work.takes}
    shots = [shot for work in works for shot in work.shots]
    rigs = {take.rig for take in takes} | {actor.rig for shot in shots for actor in shot.actors}
    rigs |= {one.rig for work in works for one in work.corrections}
    blobs = {shot.sound.file.key for shot in shots if shot.sound}
    blobs |= {work.clip.file.key for work in works if work.clip and work.clip.file}
    blobs |= (meshes := {key for work in works for key in work.meshes})
    blobs |= {one.mesh.digest for one in read_meshes(store, Work(meshes=tuple(meshes)))}
    for source, rig in {one for work in works for one in work.sources()}:
        rigs.add(rig)
        blobs.add(retargeted_key(source, rig))
        if isinstance(source, ClipSource):
            blobs.add(source.file.key)
        elif isinstance(source, KeysSource):
            header = read_header(store, source)
            blobs.update([source.key, *header.keys])
            rigs.add(header.rig)
    return takes, blobs, rigs
