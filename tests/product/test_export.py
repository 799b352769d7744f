import base64
import json
import os
import subprocess
import sys
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from huggingface_hub import ModelCard, SpaceCard

from modeling_hit.released import released_checkpoint

RELEASED = sorted(card.parent for card in Path(__file__).parents[2].glob("model_cards/*/README.md"))


class StandInHub(BaseHTTPRequestHandler):
    """The few routes of the Hub that a push and a download use. It holds one repository."""

    def do_POST(self):
        body, hub = self.rfile.read(int(self.headers["Content-Length"])), self.server
        status, answer = 200, {}
        if self.path == "/api/validate-yaml":
            pass
        elif self.headers["Authorization"] != "Bearer right":
            status, answer = 403, {"error": "This token may not write"}
        elif self.path == "/api/repos/create":
            hub.created = json.loads(body)
            answer = {"url": f"{hub.address}/{'spaces/' * ('sdk' in hub.created)}asha/copy"}
        elif self.path.endswith("/preupload/main"):
            regular = {"uploadMode": "regular", "shouldIgnore": False}
            answer = {"files": [{"path": file["path"], **regular} for file in json.loads(body)["files"]]}
        elif self.path.endswith("/commit/main"):
            files = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
            hub.files |= {file["path"]: base64.b64decode(file["content"]) for file in files}
            answer = {"commitUrl": f"{hub.address}/asha/copy/commit/{'a' * 40}", "commitOid": "a" * 40}
        else:
            status = 404
        self.answer(status, json.dumps(answer).encode())

    def do_GET(self):
        path, files = self.path.partition("?")[0], self.server.files
        if "/tree/" in path:
            tree = [
                {"type": "file", "path": name, "size": len(files[name]), "oid": sha1(files[name]).hexdigest()}
                for name in files
            ]
            self.answer(200, json.dumps(tree).encode())
        elif path.startswith("/api/"):
            listing = {
                "id": "asha/copy",
                "sha": "a" * 40,
                "siblings": [{"rfilename": name} for name in files],
            }
            self.answer(200, json.dumps(listing).encode())
        elif (name := path.partition("/resolve/")[2].partition("/")[2]) in files:
            self.answer(200, files[name])
        else:
            self.answer(404, b"{}")

    do_HEAD = do_GET

    def answer(self, status, payload):
        self.send_response(status)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{sha1(payload).hexdigest()}"')
        if status == 404:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(payload)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandInHub) as server:
        server.address, server.files = f"http://127.0.0.1:{server.server_port}", {}
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def online(hub, token="right"):
    """The environment of a process that has `hub` for its Hub, and reports to no other server."""
    switches = {"HF_HUB_OFFLINE": "0", "HF_EVALUATE_OFFLINE": "0", "HF_HUB_DISABLE_TELEMETRY": "1"}
    return {**switches, "HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_ENDPOINT": hub.address, "HF_TOKEN": token}


def python(hub, *arguments, token="right", **variables):
    environment = {**os.environ, **online(hub, token), **variables}
    return subprocess.run(
        [sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True, timeout=300
    )


def push(hub, what, *flags, token="right"):
    return python(hub, "-m", "paradox_hit", "export", what, "--push_to_hub", "asha/copy", *flags, token=token)


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")}


def test_a_pushed_checkpoint_is_the_exported_folder_and_needs_no_package(
    hub, command, without_the_project, tmp_path
):
    done = push(hub, "hit-hinglish-lid", "--private")
    assert done.stdout == f"Pushed to {hub.address}/asha/copy\n", done.stderr
    assert hub.created.get("private") or hub.created["visibility"] == "private"
    command("export", "hit-hinglish-lid", "--output_dir", tmp_path / "copy")
    exported = contents(tmp_path / "copy")
    for files in (hub.files, exported):  # transformers notes there whether it was offline
        settings = json.loads(files["tokenizer_config.json"])
        files["tokenizer_config.json"] = {**settings, "local_files_only": None}
    assert hub.files == exported
    code = """
from transformers import pipeline
tag = pipeline("token-classification", "copy", trust_remote_code=True)
print(*(word["entity"] for word in tag("kya hua today")))
"""
    assert without_the_project(code) == ["hi hi en"]


def test_a_pushed_metric_loads_by_its_id_and_is_a_space_that_runs_on_its_own(
    hub, without_the_project, tmp_path
):
    done = push(hub, "cmi")
    assert done.returncode == 0, done.stderr
    assert (hub.created["type"], hub.created["sdk"]) == ("space", "gradio")
    assert b"paradox-hit" not in hub.files["requirements.txt"] and b"torch" in hub.files["requirements.txt"]
    code = """
import evaluate
print(evaluate.load("asha/copy").compute(predictions=["kya hua tha today"])["cmi"])
"""
    assert without_the_project(code, env=online(hub)) == ["0.25"]
    for name, content in hub.files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    code = """
import app
print(app.build_page(app.Path.cwd()).fn(False, "kya hua tha today")["cmi"])
"""
    assert without_the_project(code) == ["0.25"]


def test_an_exported_metric_loads_from_its_folder_of_any_name(command, without_the_project, tmp_path):
    command("export", "cm_rouge", "--output_dir", tmp_path / "my-rouge")
    code = """
import evaluate
print(evaluate.load("./my-rouge").compute(predictions=["kya hua"], references=["kya happened"])["cm_rouge1"])
"""
    assert without_the_project(code) == ["0.5"]


def test_saving_with_a_push_uploads_the_code_and_an_export_by_id_loses_no_file(hub, tmp_path):
    released = Path(released_checkpoint("paradox-hinglish"))
    code = """
import sys
from paradox_hit.checkpoints import load_checkpoint
for part in load_checkpoint("paradox-hinglish", "paradox"):
    part.save_pretrained(sys.argv[1], push_to_hub=True, repo_id="asha/copy")
"""
    done = python(hub, "-c", code, tmp_path / "saved", HF_HOME=str(tmp_path))
    assert done.returncode == 0, done.stderr
    assert hub.files == contents(tmp_path / "saved") and "fame.py" in hub.files

    extras = {
        name: (released / name).read_bytes()
        for name in ("README.md", "training.json", "training_texts.safetensors")
    }
    hub.files |= extras
    done = python(
        hub,
        "-m",
        "paradox_hit",
        "export",
        "asha/copy",
        "--output_dir",
        tmp_path / "copy",
        HF_HOME=str(tmp_path / "home"),
    )
    assert done.returncode == 0, done.stderr
    assert {name: (tmp_path / "copy" / name).read_bytes() for name in extras} == extras


@pytest.mark.parametrize("name", [".", "../empty"])
def test_an_empty_folder_is_filled_and_not_replaced(command, tmp_path, monkeypatch, name):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    command("export", "hit-hinglish-pos", "--output_dir", name)
    assert Path("model.safetensors").is_file() and not list(Path().glob(".*"))


def test_a_refused_push_gets_the_hubs_reason(hub):
    done = push(hub, "cmi", token="wrong")
    assert done.returncode and "may not write" in done.stderr and "Traceback" not in done.stderr
    assert not hub.files


def test_the_exported_demo_is_a_space_that_runs_on_its_own(command, without_the_project, tmp_path):
    command("export", "demo", "--output_dir", tmp_path / "space")
    assert SpaceCard.load(tmp_path / "space" / "README.md").data.app_file == "app.py"
    code = """
import app
demo = app.Demo.load()
from paradox_hit.demo.page import build_page
from paradox_hit.demo import rewriting, understanding
build_page(demo)
understanding.understand(demo, "kya hua")
rewriting.rewrite(demo, "where is my order", rewriting.Manner(demo.catalog.suggested[0]))
print(len(demo.write("unknown", "")), demo.analyse("kya hua tha today").cmi)
"""
    assert without_the_project(code, folder=tmp_path / "space") == ["3 0.25"]


def test_an_export_replaces_nothing_and_a_failed_one_leaves_nothing(command, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SystemExit, match="not an empty folder"):
        command("export", "cmi", "--output_dir", tmp_path)
    with pytest.raises(SystemExit, match="no finished model"):
        command("export", "cm_blue", "--output_dir", tmp_path / "new")
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_released_card_has_metadata_and_scores_and_its_folder_no_pickle(folder):
    card = ModelCard.load(folder / "README.md")
    assert card.data.library_name == "transformers" and "hi" in card.data.language
    assert card.data.eval_results and "Terms" in card.text
    assert {file.suffix for file in folder.glob("*.*")} == {".json", ".md", ".py", ".safetensors"}
