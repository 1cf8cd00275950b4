"""ikpy's side of the chain benchmark: ball joints, each solve starting from the last answer."""

import json
import sys
import time

import numpy as np
from ikpy.chain import Chain
from ikpy.link import OriginLink, URDFLink

problem, zero = json.load(sys.stdin), np.zeros(3)
bones, links = np.diff(problem["points"], axis=0), [OriginLink()]
for offset in (zero, *bones[:-1]):
    # Two axes are enough to point a bone, which keeps the peer's problem small.
    links.append(URDFLink(f"pitch{len(links)}", offset, zero, rotation=(0, 1, 0)))
    links.append(URDFLink(f"yaw{len(links)}", zero, zero, rotation=(0, 0, 1)))
links.append(URDFLink("tip", bones[-1], zero, joint_type="fixed"))
chain = Chain(links, [False, *[True] * (len(links) - 2), False])

angles, times, miss = np.zeros(len(links)), [], 0.0
for target in problem["targets"]:
    began = time.perf_counter()
    angles = chain.inverse_kinematics(target, initial_position=angles)
    times.append(time.perf_counter() - began)
    miss = max(miss, np.linalg.norm(chain.forward_kinematics(angles)[:3, 3] - target))
print(json.dumps([np.median(times), miss]))
