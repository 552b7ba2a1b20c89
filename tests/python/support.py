"""Where the build put what the tests use, and the command line that they compare with."""

import os
import re
import subprocess
import sys
from pathlib import Path

import gpubin

BUILD = Path(gpubin.__file__).parents[2]
SAMPLES = BUILD / "tests/data"
SOLVER = SAMPLES / "python/libsolver.so"
CONFORMANCE = BUILD / "conformance/data/kernels.offload"

# Versions of zstd compress differently, so the command gets the one that this Python has loaded.
ZSTD = re.search(r"/.*/libzstd\.so.*", Path("/proc/self/maps").read_text())[0]


def command(*arguments):
    """Returns the exit status of the `gpubin` program, and its output followed by its messages."""
    environment = os.environ | {"LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')}:{ZSTD}"}
    done = subprocess.run(
        [BUILD / "bin/gpubin", *map(str, arguments)], capture_output=True, env=environment
    )
    return done.returncode, (done.stdout + done.stderr).decode()


def python(source):
    """Runs `source` in a new interpreter, and returns what it prints."""
    return subprocess.check_output([sys.executable, "-c", source], text=True, timeout=60)
