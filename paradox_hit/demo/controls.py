"""What the page's tabs share: their inputs, their examples, and the way from a button to a result."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.components import Component

from paradox_hit.demo.actions import Demo
from paradox_hit.demo.files import LARGEST_FILE, Upload
from paradox_hit.demo.messages import UNEXPECTED, in_plain_words
from paradox_hit.demo.results import Result
from paradox_hit.demo.writing import persona_title
from paradox_hit.errors import InputError, is_bad_input
from paradox_hit.generation.persona_descriptions import SEARCH_HINT, Description

logger = logging.getLogger(__name__)

MODELS_QUEUE = "models"  # one request at a time, since they share the models and torch's random state
_PERSONAS_SHOWN = 8
_PROGRESS = gr.Progress()  # as a default argument, it asks Gradio for a progress bar
_UNLISTED: dict[str, Any] = {"api_visibility": "private"}
_INSTANT: dict[str, Any] = {**_UNLISTED, "show_progress": "hidden"}


class Values(dict[str, Any]):
    """What a form holds, by the names of its inputs."""

    def __init__(self, inputs: Mapping[str, Component], values: Sequence[Any], progress: gr.Progress) -> None:
        super().__init__(zip(inputs, values, strict=True))
        self._inputs, self._progress = inputs, progress

    def text(self, name: str) -> str:
        return self[name] or ""

    def number(self, name: str) -> float:
        """A slider's box takes any number, or none."""
        slider, value = self._inputs[name], self[name]
        assert isinstance(slider, gr.Slider)
        if not isinstance(value, int | float) or not slider.minimum <= value <= slider.maximum:
            raise InputError(f"“{slider.label}” takes a number from {slider.minimum} to {slider.maximum}.")
        return value

    def upload(self) -> Upload:
        if not self["file"]:
            raise InputError("There is no file yet. Choose one, and wait until its name shows.")
        return Upload(Path(self["file"]["path"]), self.text("column").strip(), self._progress)


class Form:
    """A tab's inputs, by name. Make it where its examples are to stand, and end with `answer_with`."""

    def __init__(self, name: str, examples: Mapping[str, Mapping[str, Any]]) -> None:
        self.name, self.inputs = name, dict[str, Component]()
        with gr.Row(elem_classes="examples"):
            gr.HTML("Try an example:", min_width=0)
            self._examples = [(gr.Button(label, size="sm"), values) for label, values in examples.items()]

    def add(self, name: str, component: Component) -> None:
        self.inputs[name] = component

    def shown_for(self, name: str, *choices: str) -> gr.Column:
        """A column that shows while the input `name` has one of the `choices`."""
        chooser = self.inputs[name]
        assert isinstance(chooser, gr.Radio)
        column = gr.Column(visible=chooser.value in choices)
        chooser.change(lambda choice: gr.Column(visible=choice in choices), chooser, column, **_INSTANT)
        return column

    def add_file(self, what: str, most_rows: int) -> None:
        limit = f"{LARGEST_FILE // 2**20} MB and {most_rows:,} rows"
        gr.Markdown(f"{what} Give CSV, xlsx, JSON Lines or one text to a line, of up to {limit}.")
        self.add("file", gr.File(label="Your file", height=140))
        info = "Needed only if it is not called “text”."
        self.add("column", gr.Textbox(label="Column with the texts", info=info, max_lines=1))

    def add_text_or_file(self, what: str, most_rows: int) -> None:
        self.add("source", gr.Radio([("One text", "text"), ("A file", "file")], value="text", label="Input"))
        with self.shown_for("source", "text"):
            info = "Enter runs it, and Shift+Enter starts a new line."
            self.add("text", gr.Textbox(label="Your text", info=info, max_lines=10, elem_classes="tall"))
        with self.shown_for("source", "file"):
            self.add_file(what, most_rows)

    def add_personas(self, demo: Demo) -> None:
        def choices(found: Sequence[Description]) -> list[tuple[str, str]]:
            titles = ((persona_title(one), one.name) for one in found[:_PERSONAS_SHOWN])
            return [(title[0].upper() + title[1:], name) for title, name in titles]

        def offer(query: str, ticked: str | None) -> gr.Radio:
            found = demo.catalog.search(query) if query.strip() else demo.catalog.suggested
            shown = choices(found)
            names = [name for _, name in shown]
            info = f"{len(found):,} found." if query.strip() else "A few to start with."
            if len(found) > len(shown):
                info += f" These are the first {len(shown)}; more words narrow it down."
            return gr.Radio(
                shown,
                value=ticked if ticked in names else next(iter(names), None),
                label="Persona",
                info=info if found else f"None fits. {SEARCH_HINT}",
                elem_classes="personas",
            )

        search = gr.Textbox(
            label=f"Search {len(demo.catalog.described) - 1:,} personas",
            info="A persona is one unnamed author's manner: their mix of languages, script and spelling.",
            placeholder="cricket, English, or a number",
            max_lines=1,
        )
        ticked = offer("", None)
        self.add("search", search)
        self.add("persona", ticked)
        search.change(
            offer, [search, ticked], ticked, preprocess=False, trigger_mode="always_last", **_INSTANT
        )

    def answer_with(self, answer: Callable[[Values], Result], verb: str, hint: str) -> None:
        """Add a button and the result. `answer` runs on the button, on Enter, and after an example."""
        button = gr.Button(verb, variant="primary", elem_classes="run")
        result = gr.HTML(Result(notes=[hint]).to_html(), elem_id=f"{self.name}-result", elem_classes="result")
        download = gr.DownloadButton("Download the results", visible=False, variant="primary")
        inputs = list(self.inputs.values())

        def respond(progress: gr.Progress = _PROGRESS, *values: Any) -> tuple[str, gr.DownloadButton]:
            found = _caught(answer, Values(self.inputs, values, progress))
            file = found.download and str(found.download)
            return found.to_html(), gr.DownloadButton(value=file, visible=bool(file))

        # Gradio must not check the values: its errors fade, and a search may just have hidden the persona.
        run: dict[str, Any] = {
            "fn": respond,
            "inputs": inputs,
            "outputs": [result, download],
            "preprocess": False,
        }
        run |= {"concurrency_id": MODELS_QUEUE, "show_progress_on": result, **_UNLISTED}
        reveal: dict[str, Any] = {
            "fn": None,
            "js": f"() => window.revealResult('{self.name}-result')",
            **_UNLISTED,
        }
        triggers = [button.click, *(box.submit for box in inputs if isinstance(box, gr.Textbox))]
        gr.on(triggers, **reveal)
        gr.on(triggers, **run).then(**reveal)
        for example, values in self._examples:
            settings = [values.get(name, component.value) for name, component in self.inputs.items()]
            example.click(lambda own=settings: own, None, inputs, **_INSTANT).then(**run).then(**reveal)


def _caught(answer: Callable[[Values], Result], values: Values) -> Result:
    """An error becomes the result, and so stays until the next one."""
    try:
        return answer(values)
    except Exception as error:
        if is_bad_input(error):
            return Result(error=in_plain_words(str(error)))
        logger.exception("A request of the page failed.")
        return Result(error=UNEXPECTED)
