import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pooch
import pytest

from neuraldensity.companion.lessons.cysteines.dataset import (
    AMINO_ACIDS,
    DataUnavailable,
    content_digest,
    load_cysteines,
    read_cysteines,
)

REAL_DATA = os.environ.get("CYSTEINE_DATA", "")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A made-up set of two chains, one with no profile, and an empty download cache."""
    monkeypatch.delenv("CYSTEINE_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    rows = [f"{i} {i} {40 + i} {60 - i}" + " 0" * 24 for i in range(3)]
    files = {
        "seq/1aaaA.seq": "C\t1\nV\t0\nC\t2\n",
        "profiles/1aaaA.psi0": "\n".join(["header", *rows]),
        "seq/2bbb_.seq": "L\t0\nC\t-1\n",
        "test/test0": "1aaaA\n",
        "test10": "2bbb_\n",
    }
    for name, text in files.items():
        path = tmp_path / "set" / "cysdataset" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "set"


@pytest.fixture
def digest(folder):
    return content_digest(read_cysteines(folder))


@pytest.fixture
def archive(folder):
    return Path(shutil.make_archive(folder, "gztar", folder))


@pytest.fixture
def server(archive):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.hits += 1
            body = archive.read_bytes()
            self.send_response(404 if self.path == "/missing" else 200)
            if self.path != "/cut-with-no-length":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if "cut" in self.path else body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.hits, server.url = 0, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_windows_labels_and_folds(folder):
    data = read_cysteines(folder)
    windows = data.patterns.reshape(3, 15, 20)
    assert data.bonded.tolist() == [True, False, False]
    assert data.fold.tolist() == [0, 0, 10]
    np.testing.assert_allclose(windows[0, 6:11, 0], [0, 0.40, 0.41, 0.42, 0])
    np.testing.assert_allclose(windows[1, 4:9, 0], [0, 0.40, 0.41, 0.42, 0])
    assert [AMINO_ACIDS[i] for i in windows[2, 6:8].argmax(axis=1)] == ["L", "C"]


def test_the_variable_names_an_archive_or_a_folder(folder, archive, digest, server, monkeypatch):
    for source in (archive, folder, folder / "cysdataset"):
        monkeypatch.setenv("CYSTEINE_DATA", str(source))
        assert len(load_cysteines(server.url, digest).bonded) == 3
    assert server.hits == 0


def test_the_archive_is_downloaded_once(server, digest):
    for _ in range(2):
        assert len(load_cysteines(server.url, digest).bonded) == 3
    assert server.hits == 1


@pytest.mark.parametrize("path", ["/cut", "/cut-with-no-length", "/missing"])
def test_a_failed_download_says_what_to_do_and_is_not_kept(server, digest, path):
    with pytest.raises(DataUnavailable, match="set the environment variable CYSTEINE_DATA"):
        load_cysteines(server.url + path, digest)
    assert len(load_cysteines(server.url, digest).bonded) == 3
    assert server.hits == 2


def test_a_download_with_other_content_is_refused(server):
    with pytest.raises(DataUnavailable) as caught:
        load_cysteines(server.url)
    assert "another digest" in str(caught.value.__cause__)


def test_wrong_local_data_is_named(folder, archive, digest, server, monkeypatch):
    def fails(source, error, message):
        monkeypatch.setenv("CYSTEINE_DATA", str(source))
        with pytest.raises(error, match=message):
            load_cysteines(server.url, digest)

    fails(folder / "absent", DataUnavailable, "does not exist")
    archive.write_bytes(archive.read_bytes()[:200])
    fails(archive, ValueError, "damaged")
    sequence = folder / "cysdataset/seq/2bbb_.seq"
    sequence.write_text("L\t0\nC\t1\n")
    fails(folder, ValueError, "another digest")
    sequence.unlink()
    fails(folder, ValueError, "lacks '2bbb_.seq'")


@pytest.mark.skipif(not os.path.exists(REAL_DATA), reason="CYSTEINE_DATA names no data")
def test_the_real_set_has_its_published_size():
    data = load_cysteines()
    assert data.patterns.shape == (4136, 300)
    assert (data.bonded.sum(), len(set(data.chain)), len(set(data.fold))) == (1446, 969, 20)
