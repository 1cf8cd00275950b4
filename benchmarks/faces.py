"""Lip sync on synthetic speech, what a face adds to a live frame, and the microphone's delay."""

import tempfile
import time
from contextlib import closing
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.figure import Figure, Peer, Share
from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.face.channels import ARKIT, HEAD, FaceFrame
from hand_puppet_nodes.face.speech import CLOSED, mouth_keys
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.pipeline.speech import listen
from tests.support.browser import Studio, chromium
from tests.support.data import DATA
from tests.support.graph import Launches
from tests.support.speech import LINES, VOICES, closures_met, spoken, write_wav
from tests.support.stepped import SteppedGraph

RATE, TRACKER_RATE, SECONDS, ROUNDS = 120, 30, 2, 8
# In place of a microphone, a tone whose start is known.
TONE = """() => {
  const context = new AudioContext();
  const tone = new OscillatorNode(context, { frequency: 700 });
  const out = context.createMediaStreamDestination();
  window.gain = new GainNode(context, { gain: 0 });
  tone.connect(gain).connect(out);
  tone.start();
  navigator.mediaDevices.getUserMedia = async () => out.stream;
}"""
DELAY = """async () => {
  const open = () => Math.max(0, ...["aa", "oh", "ou"].map((one) => told.pose.face?.[one] ?? 0));
  const wait = (ms) => new Promise((done) => setTimeout(done, ms));
  await wait(500 + 40 * Math.random());
  const began = performance.now();
  gain.gain.value = 0.2;
  while (open() < 0.3) await wait(1);
  gain.gain.value = 0;
  return performance.now() - began;
}"""


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from lip_sync(Path(folder))
        yield from live(Path(folder))
        yield from microphone(Path(folder))


def lip_sync(folder):
    met, false, spent, length = [], [], 0.0, 0.0
    for line, voice in product(LINES, VOICES):
        content = write_wav(
            folder / "line.wav", (speech := spoken(line, voice)).samples
        ).read_bytes()
        began = time.process_time()
        visemes, seconds = listen(content)
        keys = mouth_keys(visemes, 30)
        spent, length = spent + time.process_time() - began, length + seconds
        closed = [frame / 30 for frame, values in keys.items() if values.get(CLOSED)]
        met += closures_met(speech, closed)
        false += [abs(np.subtract(speech.middles("p", "b", "m"), t)).min() > 0.1 for t in closed]
    yield Share("lip sync", spent, "s", at_most=0.5, peer=Peer("the audio", length))
    yield Figure(f"closures within two frames, of {len(met)}", 100 * np.mean(met), "%", at_least=80)
    yield Figure(
        f"closures over 0.1 s from any p, b or m, of {len(false)}", 100 * np.mean(false), "%"
    )


def live(folder):
    """The demo's hands, with and without a tracker of all of ARKit's shapes and the head."""
    demo, noise = Demo(), np.random.default_rng(0)
    delays, works, posed = {False: [], True: []}, {False: [], True: []}, [0.0]
    with closing(SteppedGraph()) as graph:
        graph.launch(f"character:={DATA / 'rigs/readyplayerme.glb'}", f"project:={folder}/a.puppet")
        graph.node.subscribe(topics.POSE, lambda _: posed.append(time.perf_counter()))
        hands, faces = map(graph.node.publisher, (topics.RAW_HANDS, topics.FACE))
        for _, has_face in product(range(ROUNDS), (False, True)):
            graph.set("face_controller", blinks=has_face)
            graph.run(1.0)
            for number in range(SECONDS * RATE):
                graph.run(1 / RATE)
                frame = demo.frame(3 + number / RATE, now := graph.node.now())
                values = dict(zip(ARKIT + HEAD, (0.3 * noise.random(55)).tolist(), strict=True))
                first = time.perf_counter()
                if has_face and number % (RATE // TRACKER_RATE) == 0:
                    faces.send(FaceFrame(now, "tracker", values))
                began = time.perf_counter()
                hands.send(frame)
                works[has_face].append(1e6 * (time.perf_counter() - first))
                delays[has_face].append(1e6 * (posed[-1] - began))
    for name, spent, most in (
        ("from hands to pose", delays, 1.1),
        ("with all after it", works, None),
    ):
        peer = Peer("with no face", np.median(spent[False]))
        yield Share(f"a live frame {name}", np.median(spent[True]), "µs", at_most=most, peer=peer)


def microphone(folder):
    """From a sound's start in the page until the page is told of an open mouth, with no hands."""
    with chromium() as browser, Launches(folder, "local") as launch:
        studio = Studio(launch, browser.new_page(), "source:=none", f"project:={folder}/b.puppet")
        studio.press("Face", exact=True)
        studio.page.evaluate(TONE)
        studio.press("Microphone")
        delays = [studio.page.evaluate(DELAY) for _ in range(20)]
    yield Figure("from a sound to the mouth: median", np.median(delays), "ms", at_most=100)
    yield Figure("from a sound to the mouth: worst of 20", max(delays), "ms")
