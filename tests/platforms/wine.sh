#!/usr/bin/env bash
# Windows's Python under Wine, for `make test-windows`. Only `install` uses the network.
#   wine.sh install FOLDER
#   wine.sh test FOLDER [PYTEST ARGUMENTS]
#   wine.sh short FOLDER
set -euo pipefail
cd "$(dirname "$0")/../.."
step=$1 home=$(realpath -m "$2")
shift 2

if [ "$step" = install ]; then
    [ -d "$home/python" ] ||
        micromamba create -qy -p "$home/python" --platform win-64 -c conda-forge python=3.12
    rm -f "$home/python/DLLs/_wmi.pyd"  # which crashes Wine 8
    rm -rf "$home/wheel" build/lib
    pip wheel --quiet --no-deps --wheel-dir "$home/wheel" .
    # Libraries in Rust take random bytes from a DLL that Wine 8 lacks. This one passes the call on.
    echo "EXPORTS ProcessPrng = advapi32.SystemFunction036" >"$home/random.def"
    ld -m i386pep --shared --entry 0 -o "$home/python/bcryptprimitives.dll" "$home/random.def"
    wheel=("$home"/wheel/*.whl)
    uv pip install --quiet --system-certs --python python --only-binary :all: \
        --python-platform windows --python-version 3.12 --target "$home/venv/Lib/site-packages" \
        -c constraints.txt "${wheel[0]}[dev]"
    # Wine 8 aborts in this call, and shutil does without it.
    echo 'import _winapi; vars(_winapi).pop("CopyFile2", None)' >"$home/venv/Lib/site-packages/wine.pth"
    exit
fi

export WINEPREFIX=$home/prefix WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml="
export LC_ALL=C.UTF-8 WINEPATH=Z:$home/python/Library/bin WINDOWS_PYTHON=$home/venv/Scripts/python.exe
trap 'wineserver --kill || true' EXIT
# With pipes for its streams, since Wine's Python cannot start on a file or a closed one.
windows() { true | env -u PYTHONPATH wine "$@" 2>&1 | cat; }

[ -d "$WINEPREFIX" ] || windows winecfg -v win10
[ -f "$WINDOWS_PYTHON" ] || windows "$home/python/python.exe" -m venv "Z:$home/venv"
if [ "$home/wheel" -nt "$home/installed" ]; then  # by Windows's own pip, which makes the programs
    windows "$WINDOWS_PYTHON" -m pip install --quiet --no-index --no-deps --force-reinstall \
        "Z:$(echo "$home"/wheel/*.whl)"
    touch "$home/installed"
fi
if [ "$step" = short ]; then  # what is particular to Windows, and needs no solver compiled
    windows "$WINDOWS_PYTHON" -m pytest tests/platforms -k "test_system or code_page or windows"
    exit
fi
windows "$WINDOWS_PYTHON" -m pytest @tests/platforms/portable.txt "$@"
python -m pytest tests/platforms/wine_page.py
