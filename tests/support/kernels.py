"""The checkout's compiled kernels, for a copy of the package."""

import filecmp
import shutil

from tests.support.data import ROOT


def lend_kernels(package):
    """Compiling them again would take a minute. numba knows a source by its time and size."""
    own = ROOT / "src" / package.name
    for cached in own.rglob("*.nb[ci]"):
        place = cached.relative_to(own)
        source = place.parent.with_name(f"{place.name.partition('.')[0]}.py")
        if (own / source).exists() and filecmp.cmp(own / source, package / source, shallow=False):
            shutil.copystat(own / source, package / source)
            (package / place).parent.mkdir(exist_ok=True)
            shutil.copy(cached, package / place)
