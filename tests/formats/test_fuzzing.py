"""Whatever is done to a file, it gives finite numbers or one line that names it."""

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from tests.support.commands import saved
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
