"""Which files a worker may read: the interpreter and its libraries, less every secret."""

import importlib.util
import site
import sys
import sysconfig
from collections.abc import Collection, Iterator
from pathlib import Path

import gnnlab

ENGINE = Path(gnnlab.__file__).resolve().parent
_LIBRARIES = ("numpy", "scipy", "matplotlib", "IPython")
_SYSTEM = (
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/fonts",
    "/usr/share/zoneinfo", "/etc/ld.so.cache", "/dev/urandom", "/dev/zero",
)  # fmt: skip


def package_folders() -> list[Path]:
    folders = [*site.getsitepackages(), *(entry for entry in sys.path if entry == site.USER_SITE)]
    for name in _LIBRARIES:
        spec = importlib.util.find_spec(name)
        if spec and spec.origin:
            folders.append(str(Path(spec.origin).parents[1]))
    return [Path(folder).resolve() for folder in dict.fromkeys(folders) if Path(folder).is_dir()]


def library_folders() -> set[Path]:
    wanted: list[str | Path] = [
        sysconfig.get_path("stdlib"),
        f"{sys.base_prefix}/lib",
        *package_folders(),
        *_SYSTEM,
    ]
    found = {Path(path).resolve() for path in wanted if Path(path).exists()}
    return {path for path in found if found.isdisjoint(path.parents)}


def readable(secrets: Collection[Path]) -> list[Path]:
    """Landlock can only allow, so a folder that holds a secret is replaced by its other entries."""
    roots = library_folders()
    # Any copy of gnnlab, in this environment or another, has the bundled solutions inside.
    copies = [copy for root in roots for copy in root.glob("python3*/*-packages/gnnlab")]
    copies += [root / "gnnlab" for root in package_folders()]
    hidden = {path.resolve() for path in [ENGINE, *copies, *secrets] if path.exists()}
    above = {parent for path in hidden for parent in path.parents}

    def around(path: Path) -> Iterator[Path]:
        if path in hidden:
            return
        if path not in above:
            yield path
            return
        for entry in path.iterdir():
            # A rule on a link would open its target, wherever that is.
            if not entry.is_symlink():
                yield from around(entry)

    return sorted(path for root in roots for path in around(root))
