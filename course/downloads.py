"""Files fetched once, proven by their checksums, and kept."""

import hashlib
import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path

_TIMEOUT_SECONDS = 20
_MAX_BYTES = 20 << 20


class Unavailable(Exception):
    """The message says why."""


def fetch(
    name: str, address: str, checksums: Mapping[str, str], folder: str | os.PathLike[str] | None
) -> dict[str, bytes]:
    """The files of a data set, by name. `address` is their web folder, or a zip that holds them.

    With a `folder`, or else with GNNLAB_DATA set, they are read from there or from its subfolder
    `name`, and nothing is downloaded.
    """
    if local := folder or os.environ.get("GNNLAB_DATA"):
        place = Path(local, name) if Path(local, name).is_dir() else Path(local)
        return _proven(_read(place, checksums), checksums, place)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gnnlab", "data", name)
    try:
        return _proven(_read(cache, checksums), checksums, cache)
    except Unavailable:
        files = _proven(_download(address, checksums), checksums, address)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        for file, content in files.items():
            (cache / file).write_bytes(content)
    except OSError as error:
        print(f"The download could not be kept for next time: {error}")
    return files


def _read(folder: Path, checksums: Mapping[str, str]) -> dict[str, bytes]:
    try:
        return {file: (folder / file).read_bytes() for file in checksums}
    except OSError as error:
        raise Unavailable(f"{error.filename} cannot be read ({error.strerror})") from None


def _download(address: str, checksums: Mapping[str, str]) -> dict[str, bytes]:
    from http.client import HTTPException
    from urllib.request import urlopen

    def get(url: str) -> bytes:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            return bytes(response.read(_MAX_BYTES))

    try:
        if not address.endswith(".zip"):
            return {file: get(f"{address}/{file}") for file in checksums}
        with zipfile.ZipFile(io.BytesIO(get(address))) as archive:
            members = {Path(member).name: member for member in archive.namelist()}
            return {file: archive.open(members[file]).read(_MAX_BYTES) for file in checksums}
    except (OSError, HTTPException, zipfile.BadZipFile, KeyError) as error:
        raise Unavailable(f"{address} could not be downloaded ({error})") from None


def _proven(
    files: dict[str, bytes], checksums: Mapping[str, str], origin: object
) -> dict[str, bytes]:
    for file, content in files.items():
        # Text may have been saved with Windows line ends.
        if file.endswith((".txt", ".index")):
            content = content.replace(b"\r\n", b"\n")
        if hashlib.sha256(content).hexdigest() != checksums[file]:
            raise Unavailable(f"{file} from {origin} does not have the expected checksum")
    return files
