"""A small source file for the tests of local paths, the cache and the mirror."""

import hashlib
from pathlib import Path

CONTENT = b"state,votes\nPA,1\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def write_file(path: Path, content: bytes = CONTENT) -> Path:
    """Write `content` to `path`, creating its directory, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path
