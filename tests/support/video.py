"""Short videos, cut from the real one."""

from functools import cache

from tests.support.data import data_file

# Each finger bent by itself, a fist, and the thumb pinching the index finger, between open hands.
SHOWN = [n for start in (48, 100, 150, 200, 250, 303) for n in range(start, start + 16, 2)]


@cache
def pictures():
    import cv2

    video, kept = cv2.VideoCapture(str(data_file("webcam/one_hand.mp4"))), []
    for number in range(SHOWN[-1] + 1):
        video.grab()
        if number in SHOWN:
            kept.append(cv2.resize(video.retrieve()[1], (640, 360), interpolation=cv2.INTER_AREA))
    return kept


def save_video(path, frames):
    import cv2

    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 15, (640, 360))
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path
