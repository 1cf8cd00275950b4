"""An FBX file's objects, and the connections that give them their meaning."""

from collections import Counter

import numpy as np

from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.formats.fbx.records import Record, fields, properties

Id = np.int64
ROOT = Id(0)

_DOCUMENT = 1_000_000  # the objects' ids count on from its
_SUBDEFORMERS = ("Cluster", "BlendShapeChannel")
_CLASSES = {
    "AnimationStack": "AnimStack",
    "AnimationLayer": "AnimLayer",
    "AnimationCurveNode": "AnimCurveNode",
    "AnimationCurve": "AnimCurve",
}


class Document:
    def __init__(self) -> None:
        self._objects: list[Record] = []
        self._connections: list[Record] = []

    def add(self, kind: str, name: str, variety: str, *children: Record) -> Id:
        own = Id(_DOCUMENT + 1 + len(self._objects))
        family = "SubDeformer" if variety in _SUBDEFORMERS else _CLASSES.get(kind, kind)
        label = f"{printable(name)}\0\1{family}"
        self._objects.append(Record(kind, (own, label, variety), list(children)))
        return own

    def connect(self, child: Id, parent: Id, slot: str = "") -> None:
        """Connects `child` to the object `parent`, or to its property `slot`."""
        row = ("OP", child, parent, slot) if slot else ("OO", child, parent)
        self._connections.append(Record("C", row))

    def sections(self, take: str) -> list[Record]:
        about = [properties(("ActiveAnimStackName", "text", take)), *fields(RootNode=ROOT)]
        scene = Record("Document", (Id(_DOCUMENT), "Scene", "Scene"), about)
        counts = Counter(["GlobalSettings", *(record.name for record in self._objects)])
        kinds = [Record("ObjectType", (kind,), fields(Count=n)) for kind, n in counts.items()]
        return [
            Record("Documents", (), [*fields(Count=1), scene]),
            Record("References", (), []),
            Record("Definitions", (), fields(Version=100, Count=counts.total()) + kinds),
            Record("Objects", (), self._objects),
            Record("Connections", (), self._connections),
        ]
