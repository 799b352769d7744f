"""The manual's snippets, run in page order on toy files that have the names the pages use."""

import csv
import doctest
import re
import shlex
from pathlib import Path

import pytest

from paradox_hit.corpora import read_authored_texts
from paradox_hit.generation.corpus import SAMPLE_CORPUS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
STAND_INS = {"bangor-miami": "tweets.csv", "lid-spanglish": "words.conll"}
TESTED_APART = ("paradox-hit demo", "--push_to_hub", "persona-twitter")


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def command_lines(page):
    script = "\n".join(blocks(page, "(?:sh|console)")).replace("\\\n", " ")
    lines = re.findall(r"^(?:\$ )?(paradox-hit .*)", script, re.MULTILINE)
    return [line for line in lines if not any(part in line for part in TESTED_APART)]


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model_cards").symlink_to(ROOT / "model_cards")
    rows = read_authored_texts(SAMPLE_CORPUS).to_list()
    with Path("tweets.csv").open("w", encoding="utf-8", newline="") as file:
        table = [(row["author"], row["text"], "good" if "hai" in row["text"] else "bad") * 2 for row in rows]
        csv.writer(file).writerows([("author", "text", "label", "User", "Tweet", "Mood"), *table])
    Path("reviews.csv").symlink_to("tweets.csv")
    sentences = (
        "".join(f"{word}\tlang{1 + len(word) % 2}\n" for word in row["text"].split()) for row in rows
    )
    Path("words.conll").write_text("\n".join(sentences), encoding="utf-8")
    Path("outputs.jsonl").write_text('{"prediction": "kya hua", "reference": "kya hua today"}\n')


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_runs_and_prints_what_is_shown(page, users_folder):
    names = {}
    for block in blocks(page, "python"):
        if block.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), 0)
            test.globs = names
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
        else:
            exec(block, names)


@pytest.mark.parametrize("page", list(filter(command_lines, PAGES)), ids=lambda page: page.name)
def test_the_commands_run_and_give_a_result(page, users_folder, command):
    for line in command_lines(page):
        arguments = [STAND_INS.get(word, word) for word in shlex.split(line, comments=True)[1:]]
        printed = command(*arguments, *(["--max_steps", "2"] if arguments[0] == "train" else []))
        if "--output" in arguments:
            printed = Path(arguments[arguments.index("--output") + 1]).read_bytes()
        assert printed.strip(), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
