"""The peers' side of the solve benchmark, run in their own environment.

Only their solving and integrating is timed: neither setting targets nor checking the miss is.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

problem = json.load(sys.stdin)
names, parents, positions = problem["names"], problem["parents"], np.array(problem["positions"])
offsets = [
    " ".join(map(str, at - positions[up] * (up >= 0)))
    for at, up in zip(positions, parents, strict=True)
]
AXES = {"x": "1 0 0", "y": "0 1 0", "z": "0 0 1"}
BENT = {"leftLowerLeg": "y", "rightLowerLeg": "y", "leftLowerArm": "z", "rightLowerArm": "z"}


def axes(name):
    """Elbows and knees are hinges and toes are fixed, which keeps the peers' problem small."""
    return "" if "Toes" in name else BENT.get(name, "xyz")


def first_bend(name):
    return -0.5 if name == "leftLowerArm" else 0.5


def with_placo():
    import placo

    mass = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>'
    mass += "</inertial>"
    parts = [f'<link name="hips">{mass}</link>']
    for name, parent, offset in list(zip(names, parents, offsets, strict=True))[1:]:
        above, steps = names[parent], axes(name) or " "
        for axis in steps:
            link = name if axis == steps[-1] else f"{name}_link_{axis}"
            kind = "fixed" if axis == " " else "revolute"
            parts.append(
                f'<link name="{link}">{mass}</link><joint name="{name}_{axis}" type="{kind}">'
                f'<parent link="{above}"/><child link="{link}"/>'
                f'<axis xyz="{AXES.get(axis, "1 0 0")}"/>'
                f'<origin xyz="{offset if axis == steps[0] else "0 0 0"}"/>'
                '<limit lower="-3" upper="3" effort="1" velocity="99"/></joint>'
            )
            above = link
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "robot.urdf").write_text(f'<robot name="body">{"".join(parts)}</robot>')
        robot = placo.RobotWrapper(folder, placo.Flags.ignore_collisions)
    for name, axis in BENT.items():
        robot.set_joint(f"{name}_{axis}", first_bend(name))
    robot.update_kinematics()
    solver = placo.KinematicsSolver(robot)
    solver.enable_joint_limits(False)
    solver.add_regularization_task(1e-5)
    first = problem["frames"][0]
    placers = {n: solver.add_position_task(n, np.zeros(3)) for n, (p, _) in first.items() if p}
    turners = {n: solver.add_orientation_task(n, np.eye(3)) for n, (_, q) in first.items() if q}

    def aim(frame):
        for name, task in placers.items():
            task.target_world = np.array(frame[name][0])
        for name, task in turners.items():
            task.R_world_frame = Rotation.from_quat(frame[name][1]).as_matrix()

    def step():
        solver.solve(True)
        robot.update_kinematics()

    return aim, step, lambda name: robot.get_T_world_frame(name)[:3, 3]


def with_mink():
    import mink
    import mujoco

    def body(joint):
        name = names[joint]
        kinds = {"xyz": '<joint type="ball" limited="false"/>', "": ""}
        hinge = f'<joint name="{name}" axis="{AXES.get(axes(name))}"/>'
        inside = "".join(body(child) for child, up in enumerate(parents) if up == joint)
        freedom = "<freejoint/>" if joint == 0 else kinds.get(axes(name), hinge)
        inside += f'{freedom}<geom size="0.01"/>'
        return f'<body name="{name}" pos="{offsets[joint]}">{inside}</body>'

    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{body(0)}</worldbody></mujoco>")
    state = mink.Configuration(model)
    for name in BENT:
        state.data.joint(name).qpos = first_bend(name)
    state.update()
    tasks = {
        name: mink.FrameTask(name, "body", float(bool(place)), float(bool(rotation)))
        for name, (place, rotation) in problem["frames"][0].items()
    }
    every = list(tasks.values())

    def aim(frame):
        for name, (place, rotation) in frame.items():
            # A target's unused half stays where the joint is, so that it adds no error.
            now = state.get_transform_frame_to_world(name, "body").wxyz_xyz
            wanted = [*(np.roll(rotation, 1) if rotation else now[:4]), *(place or now[4:])]
            tasks[name].set_target(mink.SE3(np.array(wanted)))

    def step():
        state.integrate_inplace(mink.solve_ik(state, every, 1.0, "daqp", 1e-5, limits=[]), 1.0)

    return aim, step, lambda name: state.data.body(name).xpos


def with_pymomentum():
    from pymomentum import geometry, solver2
    from scipy import sparse

    joints = [
        geometry.Joint(name, parent, np.eye(4)[3], np.array(offset.split(), float))
        for name, parent, offset in zip(names, parents, offsets, strict=True)
    ]
    # Of a joint's seven numbers, the first three translate it and the next three rotate it.
    free = [0, 1, 2] + [7 * j + 3 + "xyz".index(a) for j, n in enumerate(names) for a in axes(n)]
    skeleton, matrix = geometry.Skeleton(joints), np.eye(7 * len(names), dtype="f")[:, free]
    transform = geometry.ParameterTransform([*map(str, free)], skeleton, sparse.csr_matrix(matrix))
    body, state = geometry.Character("body", skeleton, transform), np.zeros(len(free), "f")
    for name, axis in BENT.items():
        state[free.index(7 * names.index(name) + 3 + "xyz".index(axis))] = first_bend(name)
    placer, turner = solver2.PositionErrorFunction(body), solver2.OrientationErrorFunction(body)
    options = solver2.GaussNewtonSolverOptions()
    options.min_iterations = options.max_iterations = 1
    options.regularization = 1e-5
    function = solver2.SkeletonSolverFunction(body, [placer, turner])
    solver = solver2.GaussNewtonSolver(function, options)

    def aim(frame):
        placer.clear_constraints()
        turner.clear_constraints()
        for name, (place, rotation) in frame.items():
            if place:
                placer.add_constraint(names.index(name), target=np.array(place))
            if rotation:
                turner.add_constraint(np.array(rotation), names.index(name))

    def step():
        state[:] = solver.solve(state)

    def position(name):
        return geometry.model_parameters_to_skeleton_state(body, state)[names.index(name), :3]

    return aim, step, position


aim, step, position = globals()[f"with_{sys.argv[1]}"]()
times, worst = [], 0.0
for frame in problem["frames"]:
    spent = 0.0
    for _ in range(100):
        aim(frame)
        began = time.perf_counter()
        step()
        spent += time.perf_counter() - began
        miss = max(np.linalg.norm(position(name) - at) for name, (at, _) in frame.items() if at)
        if miss < 1e-3:
            break
    times.append(spent)
    worst = max(worst, miss)
print(json.dumps([np.median(times), float(worst)]))
