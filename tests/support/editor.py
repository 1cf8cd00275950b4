"""The editor in a stepped graph, worked by its documented services and topics."""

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
