"""These reach into numba's dispatcher and cache, and so fail if a new numba changes those."""

import importlib
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from numba import TypingError

from hand_puppet_nodes.geometry.compiled import allocates_nothing, compiling_elsewhere, kernel
from hand_puppet_nodes.runtime.compiling import Compiler
from tests.support.graph import until

SOURCE = """
from hand_puppet_nodes.geometry.compiled import kernel

@kernel
def mean(values):
    return (values[0] + values[1]) / values[2]
"""


@pytest.fixture
def mean(tmp_path, monkeypatch):
    (tmp_path / "new_kernel.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":;"[sys.platform == "win32"])
    yield importlib.import_module("new_kernel").mean
    del sys.modules["new_kernel"]


def test_a_kernel_runs_as_python_until_another_process_has_compiled_it(mean):
    with closing(Compiler()) as compiler, compiling_elsewhere(compiler.ask):
        assert mean(np.array([1.0, 2.0, 2.0])) == 1.5
        assert mean(np.array([1.0, 2.0, 0.0])) == np.inf  # as its machine code gives
        assert (mean.signatures, compiler.asked) == ([], 1)
        until(lambda: mean(np.array([1.0, 2.0, 2.0])) == 1.5 and mean.signatures)
    assert sum(mean.stats.cache_hits.values()) == 1
    assert not mean.stats.cache_misses


def test_one_that_is_given_much_data_or_fails_elsewhere_is_compiled_here(mean, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    with closing(Compiler()) as compiler, compiling_elsewhere(compiler.ask):
        assert (mean(np.ones(20_000)), len(mean.signatures), compiler.asked) == (2, 1, 0)
        until(lambda: mean(np.ones(3, np.float32)) == 2 and len(mean.signatures) == 2)
    assert (sum(mean.stats.cache_misses.values()), compiler.asked) == (2, 1)


def test_a_cache_that_an_earlier_release_left_is_replaced(tmp_path):
    source = """
from collections import namedtuple
from hand_puppet_nodes.geometry.compiled import kernel

{0} = namedtuple("{0}", "x")
pair = {0}(2.0)

@kernel
def doubled(pair):
    return 2 * pair.x
"""
    for name in ("Before", "Afterwards"):
        (tmp_path / "old.py").write_text(source.format(name))
        program = [sys.executable, "-B", "-c", "import old; print(old.doubled(old.pair))"]
        assert subprocess.check_output(program, cwd=tmp_path, text=True).strip() == "4.0"


def test_numba_still_compiles_without_reference_counts():
    """That option is private to numba. Without the counts, making an array cannot compile."""

    @kernel
    @allocates_nothing
    def total(count):
        return np.ones(count).sum()

    with pytest.raises(TypingError, match="ones"):
        total(3)
