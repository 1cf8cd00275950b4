"""The editor in a stepped graph, worked by its documented services and topics."""

import numpy as np

from hand_puppet_nodes.messages import topics
from tests.support.data import data_file

WAG = {
    "version": 1,
    "name": "wag",
    "ties": [{"source": "left palm", "input": "yaw", "joint": "head"}],
}


class Editor:
    def __init__(self, stepped, *arguments, name="live", count_in=0.0):
        self.graph, self.until = stepped.launch(*arguments, name=name), stepped.until
        self.project, self.transport, self.jobs, self.rig = map(
            stepped.json, (topics.PROJECT, topics.TRANSPORT, topics.JOBS, topics.RIG)
        )
        self.state, self.poses = stepped.json(topics.SHOT), stepped.collect(topics.POSE)
        self._shot_poses = stepped.collect(topics.SHOT_POSES)
        self.set("keyframe_recorder", count_in=count_in)
        if "source:=demo" in arguments:  # or the scheme would depend on how long a job took
            self.set("demo_driver", tour=False)
        stepped.run(0.1)

    def ask(self, command, **values):
        return self.graph.ask(f"keyframe_recorder/{command}", **values)

    def do(self, command, **values):
        return self.graph.do(f"keyframe_recorder/{command}", **values)

    def set(self, node, **values):
        reply = self.graph.set(node, **values)
        assert reply.ok, reply.message

    def job(self, command, **values):
        key = self.do(command, **values).split()[-1]

        def ended():
            return [j for j in self.jobs()["jobs"] if j["id"] == key and j["state"] != "running"]

        return self.until(ended)[0]

    def reach(self, state, seconds=0):
        self.until(lambda: (t := self.transport())["state"] == state and t["seconds"] >= seconds)

    def record(self, seconds):
        self.settle()
        self.do("record")
        self.reach("recording", seconds)

    def take(self, seconds=0.7):
        self.record(seconds)
        return self.do("stop")

    def load(self, name, roles=""):
        self.set("ik_solver", character=str(data_file(f"rigs/{name}")), roles=roles)
        self.shows(name)

    def shows(self, name):
        self.until(lambda: self.rig()["name"] == name)

    def names(self):
        return [take["name"] for take in self.project()["takes"]]

    def settle(self):
        """Until all that is on the stage has been read, and its pose has come."""

        def is_settled():
            state, transport = self.state(), self.transport()
            wanted = self.actor(state["lead"])["rig"]
            return not (transport["loading"] or state["loading"]) and self.rig()["id"] == wanted

        self.graph.run(0.11)
        self.until(is_settled)
        self.graph.run(0.11)
        assert not self.state()["problems"]

    def actor(self, wanted):
        return next(a for a in self.state()["shot"]["actors"] if wanted in (a["id"], a["name"]))

    def strips(self, actor=None):
        tracks = self.actor(actor or self.state()["selected"])["tracks"]
        return [strip for track in tracks for strip in track["strips"]]

    def joint(self, role):
        return [joint["role"] for joint in self.rig()["joints"]].index(role)

    def pose(self):
        """The lead's, as others get it."""
        self.graph.run(0.12)
        return self.poses[-1].joints

    def seen(self, seconds):
        """Every actor's pose on the stage, by name."""
        self.do("shot/seek", seconds=seconds)
        self.settle()
        assert self._shot_poses[-1].seconds == seconds
        return {self.actor(n)["name"]: one for n, one in self._shot_poses[-1].actors.items()}

    def sampled(self, fps=120):
        """(frames, joints, 7) of a shot with one character, as a video would have it."""
        job = self.job("sample", fps=fps)
        assert job["state"] == "done", job
        return np.fromfile(job["output"], "<f4").reshape(-1, len(self.rig()["joints"]), 7)
