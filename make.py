"""`make run` and `make test` for a machine with nothing but Python.

py make.py run [ARG:=VALUE ...]    installs into .venv, then opens the studio
py make.py test [PYTEST ARGUMENTS]  runs the tests that need no Linux
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def is_stale(stamp: Path, sources: list[Path]) -> bool:
    return not stamp.exists() or any(one.stat().st_mtime > stamp.stat().st_mtime for one in sources)


def install(extras: str) -> None:
    """If it has not been, or what it is built from has changed."""
    page = [one for one in (ROOT / "web").rglob("*") if "node_modules" not in one.parts]
    stamp = VENV / f"installed{extras}"
    if is_stale(stamp, [ROOT / "setup.py", ROOT / "constraints.txt", *page]):
        print(f"Installing into {VENV}", flush=True)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "-c", "constraints.txt"]
        if subprocess.run([*pip, "-e", f".{extras}"], cwd=ROOT).returncode:
            sys.exit("The install failed; Hand Puppet is tested on Python 3.11 to 3.13.")
        stamp.touch()


def drop_stale_kernels() -> None:
    """numba's cache does not notice a change in a function that a kernel calls from elsewhere."""
    sources = [one for one in ROOT.glob("src/**/*.py") if b"geometry.compiled" in one.read_bytes()]
    if is_stale(stamp := VENV / "compiled", sources):
        for cached in ROOT.glob("src/**/*.nb[ci]"):
            cached.unlink()
        stamp.touch()


def main(target: str = "", *arguments: str) -> int:
    if target not in ("run", "test"):
        sys.exit(__doc__)
    install("[dev]" if target == "test" else "")
    drop_stale_kernels()
    # Ctrl-C reaches the program too, which is left to save and end. SIG_IGN would be inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    if target == "run":
        return subprocess.call([PROGRAMS / "handpuppet", "launch", "live", *arguments])
    pytest = [PROGRAMS / "python", "-m", "pytest", "@tests/platforms/portable.txt"]
    return subprocess.call([*pytest, *arguments], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
