"""Checks the direction of includes in src/, which docs/architecture.md describes."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder includes only itself and those before it.
ORDER = [
    "base", "binary", "loader", "backends", "output", "contents", "inputs", "machines",
    "rewrite", "parts", "commands", "cli", "bundler", "hooks",
]  # fmt: skip

# The others use the loader through its public headers.
MAY_REACH_INTO_THE_LOADER = {"loader", "rewrite", "parts", "bundler"}


def may_include(source: Path, header: str) -> bool:
    user, used = source.parts[0], header.split("/", maxsplit=1)[0]
    if used == user == "commands":
        # A command sees only what they all share, except that `exec` runs `check`.
        pair = source.parts[1], header.split("/")[1]
        return pair[1] in (pair[0], "common") or pair == ("exec", "check")
    if used not in ORDER or used == user:
        return True
    # A plugin links nothing of gpubin, and the hooks need only libc. Their service is a module
    # apart.
    if user == "backends" or (user == "hooks" and source.stem != "service"):
        return used == "base"
    if used == "backends" or (used == "loader" and user not in MAY_REACH_INTO_THE_LOADER):
        return False
    return ORDER.index(used) < ORDER.index(user)


def faults(top: Path) -> Iterator[str]:
    for path in sorted([*top.rglob("*.h"), *top.rglob("*.cpp")]):
        source = path.relative_to(top)
        if source.parts[0] not in ORDER:
            yield f"{path} is in no known layer"
            continue
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
            if ".." in header or not may_include(source, header):
                yield f"{path} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path("src"))) or None)
