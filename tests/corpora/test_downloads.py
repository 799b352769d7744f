import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from paradox_hit.corpora.named import downloads
from paradox_hit.errors import InputError

CONTENT = b"kal milte hain\n" * 10_000
NAME = "owner/repo/some data/a.txt"
PIN = {
    "repo": "owner/repo",
    "commit": "c0ffee",
    "path": "some data/a.txt",
    "sha256": hashlib.sha256(CONTENT).hexdigest(),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body = self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.requests, local.reply = [], (200, CONTENT)
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{local.server_port}")
        monkeypatch.setattr(downloads, "pinned_files", lambda: {NAME: PIN})
        monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path)
        monkeypatch.delenv("PARADOX_HIT_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=local.serve_forever, args=[0.01]).start()
        yield local
        local.shutdown()


def test_a_file_is_downloaded_once_from_its_pinned_address(server):
    assert downloads.fetch(NAME).read_bytes() == downloads.fetch(NAME).read_bytes() == CONTENT
    assert server.requests == ["/owner/repo/c0ffee/some%20data/a.txt"]


def test_a_damaged_cache_is_replaced(server):
    downloads.fetch(NAME).write_bytes(b"damaged")
    assert downloads.fetch(NAME).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        pytest.param((200, CONTENT.upper()), "does not have the sha256", id="wrong checksum"),
        pytest.param((200, CONTENT[:100_000]), "cut off with 50,000 bytes to come", id="cut off"),
        pytest.param((404, b""), "404", id="absent"),
    ],
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(server, tmp_path, reply, cause):
    server.reply = reply
    with pytest.raises(InputError, match=f"a.txt: .*{cause}.*PARADOX_HIT_DATA"):
        downloads.fetch(NAME)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    server.reply = (200, CONTENT)
    assert downloads.fetch(NAME).read_bytes() == CONTENT


def test_a_data_folder_takes_the_place_of_the_network(server, monkeypatch, tmp_path, write, caplog):
    monkeypatch.setenv("PARADOX_HIT_DATA", str(tmp_path))
    with pytest.raises(InputError, match=r"no such file\. Save http://.*a\.txt there"):
        downloads.fetch(NAME)
    assert write(NAME, CONTENT) == downloads.fetch(NAME)
    assert "differs" not in caplog.text
    assert write(NAME, CONTENT[:15]) == downloads.fetch(NAME)
    assert "a.txt differs from" in caplog.text
    assert server.requests == []
