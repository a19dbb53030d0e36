import hashlib

import pytest

from course.datasets import load_cora, load_mutag
from course.downloads import Unavailable, fetch
from gnnlab.authoring.packing import as_zip
from support import serving, write_files

FILES = {"a.txt": b"1\n2\n", "b.bin": b"\0"}
CHECKSUMS = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.delenv("GNNLAB_DATA")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    zipped = as_zip({f"SET/{name}": content for name, content in FILES.items()})
    with serving(write_files(tmp_path / "site", FILES | {"set.zip": zipped})) as address:
        yield address


@pytest.mark.parametrize("path", ["", "/set.zip"])
def test_files_are_downloaded_once_and_again_if_the_copy_is_damaged(path, site, tmp_path):
    assert fetch("set", site + path, CHECKSUMS, None) == FILES
    assert fetch("set", f"{site}/gone", CHECKSUMS, None) == FILES
    (tmp_path / "cache/gnnlab/data/set/b.bin").write_bytes(b"")
    assert fetch("set", site + path, CHECKSUMS, None) == FILES


def test_a_wrong_download_is_neither_used_nor_kept(site, tmp_path):
    (tmp_path / "site/b.bin").write_bytes(b"other")
    with pytest.raises(Unavailable, match=r"b\.bin .* checksum"):
        fetch("set", site, CHECKSUMS, None)
    with pytest.raises(Unavailable, match="could not be downloaded"):
        fetch("set", f"{site}/gone", CHECKSUMS, None)
    assert not (tmp_path / "cache").exists()


def test_a_local_folder_is_used_with_any_line_ends(site, tmp_path):
    write_files(tmp_path / "mine/set", FILES | {"a.txt": b"1\r\n2\r\n"})
    for folder in (tmp_path / "mine", tmp_path / "mine/set"):
        assert fetch("set", f"{site}/gone", CHECKSUMS, folder)["b.bin"] == b"\0"


@pytest.mark.parametrize("load", [load_cora, load_mutag])
def test_without_the_data_a_loader_says_so_and_goes_on(load, tmp_path, capsys):
    assert load(tmp_path) is None
    assert "Skipping this experiment" in capsys.readouterr().out
