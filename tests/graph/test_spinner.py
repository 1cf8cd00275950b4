import sys

_ENDLESS_STATE = """
from hand_puppet_nodes.graph.environment import stay_on_loopback
stay_on_loopback()

import rclpy
from std_srvs.srv import Trigger
from hand_puppet_nodes.animation.takes import Jobs
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.spinner import Spinner
from hand_puppet_nodes.messages.topics import JOBS
from hand_puppet_nodes.settings import Settings

class Echo(PuppetNode):
    NAME, DEFAULTS = "echo", Settings()

rclpy.init()
node = Echo()
outlet = node.outlet(JOBS)
node.listen(JOBS, outlet.send)
node.verb("ask", lambda: "answered")
client = node.create_client(Trigger, "echo/ask")
client.wait_for_service()
outlet.send(Jobs([]))
reply, spinner = client.call_async(Trigger.Request()), Spinner([node])
for _ in range(2000):
    spinner.turn()
    if reply.done():
        print(reply.result().message)
        break
"""


def test_a_latched_topic_that_never_rests_does_not_starve_the_services(launch):
    running = launch.start(sys.executable, "-c", _ENDLESS_STATE)
    running.process.wait(60)
    assert "answered" in running.output
