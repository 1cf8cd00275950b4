"""Whatever is done to a file, it gives finite numbers or one line that names it."""

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.vmc_face import FaceDecoder, FaceEncoder
from hand_puppet_nodes.pipeline.summaries import summarise
from hand_puppet_nodes.project.migration import convert
from hand_puppet_nodes.project.store import Store
from tests.support.commands import saved
from tests.support.data import ROOT
from tests.support.projects import alter
from tests.support.samples import samples


def test_every_reader_gives_a_result_or_one_line(tmp_path):
    refusals, results = [], 0
    for name, sample in samples(tmp_path).items():
        sample.read(path := saved(tmp_path / name, sample.content))
        for seed in range(sample.rounds):
            saved(path, sample.damaged(f"{name}{seed}"))
            try:
                assert all(np.isfinite(part).all() for part in sample.read(path))
                results += 1
            except PuppetError as error:
                refusals.append((name.partition("/")[0], str(error)))
            except Exception as error:
                error.add_note(f"{name}, seed {seed}")
                raise
    assert [line for name, line in refusals if name not in line or len(line) > 2000] == []
    assert min(len(refusals), results) > 200


def test_an_osc_bundle_is_read_at_any_depth_and_a_negative_size_ends_it():
    (bundle,) = FaceEncoder(False).encode({"blink": 0.5})
    head = bundle[:16]
    assert [*FaceDecoder().decode(head + len(bundle).to_bytes(4) + bundle)] == [{"Blink": 0.5}]
    with pytest.raises(PuppetError, match="not OSC"):  # it would lead back to itself
        list(FaceDecoder().decode(head + (-4).to_bytes(4, signed=True)))


def test_a_project_that_has_lost_its_characters_is_still_summarised(tmp_path):
    path = convert(Store(ROOT / "tests/recordings/version_3.puppet"), tmp_path / "a.puppet").path
    summary = summarise(str(alter(path, "UPDATE characters SET rig = 'x'")), "")
    actors = [actor for shot in summary["shots"].values() for actor in shot["actors"].values()]
    assert {actor["model"] for actor in actors} == {"unknown"}
