"""Inertial readings, and feedback for the hand that holds the sensor."""

import math

import numpy as np

from hand_puppet_nodes.devices.imu import Feedback, Imu, Output
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.geometry.vectors import ZERO, Vec
from hand_puppet_nodes.messages.fields import Build, Message, header, stamp_of, vector

IMU, FEEDBACK = "sensor_msgs/msg/Imu", "sensor_msgs/msg/JoyFeedback"

_ABSENT = -1.0  # as a covariance's first element, by REP 145
_LARGEST = 1e4


def encode(imu: Imu, build: Build) -> Message:
    return build(
        IMU,
        header=header(build, imu.stamp, "wiimote"),
        orientation=vector(build, "Quaternion", IDENTITY),
        orientation_covariance=_covariance(measured=False),
        angular_velocity=vector(build, "Vector3", imu.spin),
        angular_velocity_covariance=_covariance(measured=True),
        linear_acceleration=vector(build, "Vector3", imu.acceleration),
        linear_acceleration_covariance=_covariance(measured=imu.acceleration != ZERO),
    )


def decode(message: Message) -> Imu:
    return Imu(
        stamp_of(message),
        _measured(message.angular_velocity, message.angular_velocity_covariance),
        _measured(message.linear_acceleration, message.linear_acceleration_covariance),
    )


def encode_feedback(feedback: Feedback, build: Build) -> Message:
    return build(
        FEEDBACK, type=int(feedback.output), id=feedback.number, intensity=feedback.intensity
    )


def decode_feedback(message: Message) -> Feedback:
    if message.type not in [*Output]:
        raise PuppetError("its type is not TYPE_LED, TYPE_RUMBLE or TYPE_BUZZER")
    return Feedback(Output(message.type), message.id, message.intensity)


def _covariance(measured: bool) -> object:
    return np.array([0.0 if measured else _ABSENT] + [0.0] * 8)


def _measured(parts: Message, covariance: Message) -> Vec:
    if covariance[0] == _ABSENT:
        return ZERO
    if not math.hypot(parts.x, parts.y, parts.z) < _LARGEST:
        raise PuppetError(f"a reading is not a number under {_LARGEST:,.0f}")
    return (parts.x, parts.y, parts.z)
