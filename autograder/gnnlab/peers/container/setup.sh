#!/usr/bin/env bash
# Builds the grading image. Where an earlier run has left everything in place, it needs no network.
set -euo pipefail
umask 022
SOURCE=$(dirname "$0")
PYTHON=/opt/gnnlab/bin/python

# The usual base images have Python 3.10 or none, so gnnlab brings its own from conda-forge.
# PyTorch comes from there too, since PyPI's build for Linux brings gigabytes of CUDA.
TORCH=$(cat "$SOURCE/requirements.torch")
if [ ! -x $PYTHON ] || { [ -n "$TORCH" ] && ! $PYTHON -m pip show --quiet torch; }; then
    rm -rf /opt/gnnlab
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y --no-install-recommends ca-certificates python3 python3-venv
    INSTALLER=$(mktemp -d)
    python3 -m venv "$INSTALLER"
    "$INSTALLER/bin/pip" install --quiet --no-cache-dir py-rattler==0.30.0
    "$INSTALLER/bin/python" - "$INSTALLER/cache" ${TORCH:+"$TORCH"} <<'PY'
import asyncio, os, sys
import rattler

async def install():
    machine = rattler.VirtualPackage.detect()
    wanted = ["python 3.12.*", "pip", *sys.argv[2:]]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    await rattler.install(packages, "/opt/gnnlab", cache_dir=sys.argv[1], show_progress=False)

asyncio.run(install())
os._exit(0)  # rattler's threads can outlive the interpreter
PY
    rm -rf "$INSTALLER" ~/.cache/rattler
fi

$PYTHON -m pip install --quiet --no-cache-dir --no-deps --root-user-action=ignore \
    --disable-pip-version-check --requirement "$SOURCE/requirements.txt"

# otter copies only files called requirements.* before it runs this script.
PACKAGES=$($PYTHON -c 'import site; print(site.getsitepackages()[0])')
rm -rf "$PACKAGES/gnnlab"
$PYTHON -m zipfile --extract "$SOURCE/requirements.gnnlab.zip" "$PACKAGES"
$PYTHON -m compileall -q "$PACKAGES/gnnlab"

# Or every container would index the fonts again.
MPLCONFIGDIR=~/.cache/gnnlab/matplotlib $PYTHON -c 'import matplotlib.font_manager'
