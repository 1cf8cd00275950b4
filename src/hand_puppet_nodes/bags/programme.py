"""Which of a bag's topics to play, and under which names."""

from collections.abc import Callable

from hand_puppet_nodes.bags.bag import Bag, BagChannel, topic_list
from hand_puppet_nodes.bags.replay import Performance, puppets
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.messages.topics import ALL, CUES, INPUTS, POSE


class Programme:
    """Chooses and renames the topics that the bag player publishes.

    With a `namespace`, one puppet's inputs go to the graph in that namespace. With None, the topics
    keep their recorded names.
    """

    def __init__(self, bag: Bag, topics: str, namespace: str | None) -> None:
        self._bag, self._namespace, self._puppets = bag, namespace, puppets(bag)
        spaces = self._puppets if namespace is None else [namespace][: len(self._puppets)]
        self.performances = [Performance(bag, space) for space in spaces]
        self._named: set[str] = set()
        recorded = bag.tally.by_topic()
        for name in topic_list(topics):
            forms = [name, f"/{name}", *(one.prefix + name for one in self.performances)]
            if not (found := recorded.keys() & forms):
                raise PuppetError(f"has no topic '{name}'; there are {listing(recorded)}")
            self._named |= found

    def names(self, published: Callable[[str], bool]) -> dict[BagChannel, str]:
        """The topic to publish each channel on.

        A graph that is running makes its own outputs, so the recorded ones are left out.
        """
        running = [
            prefix
            for prefix in self._puppets
            if self._namespace is not None or published(prefix + POSE.name)
        ]
        left_out = {prefix + CUES.name for prefix in self._puppets} | {
            topic.name if topic.name.startswith("/") else prefix + topic.name
            for prefix in running
            for topic in ALL
            if topic not in INPUTS
        }
        return {
            channel: self.renamed(channel.topic)
            for channel, count in self._bag.tally.counts.items()
            if (channel.topic in self._named if self._named else channel.topic not in left_out)
            and count
        }

    def renamed(self, topic: str) -> str:
        if self._namespace is None or not self.performances:
            return topic
        name = topic.removeprefix(self.performances[0].prefix)
        ours = any(name == known.name for known in ALL) and not name.startswith("/")
        return f"{self._namespace.rstrip('/')}/{name}" if ours else topic
