"""The routes /write and /analyse, for programs. Their components are hidden, and only give them a form."""

import html
from collections.abc import Iterator
from contextlib import contextmanager

import gradio as gr

from evaluate_metrics.formulas import DISPLAY_NAMES
from paradox_hit.demo.actions import TEXTS_WRITTEN, Demo
from paradox_hit.demo.controls import MODELS_QUEUE
from paradox_hit.errors import is_bad_input

_SCRIPTS = {"any": None, "Roman": "roman", "native (Devanagari)": "native"}


def add_routes(demo: Demo) -> None:
    """Call it before any other event is added, since a client may name a route by its index."""
    with gr.Column(visible=False):
        _add_write(demo)
        _add_analyse(demo)


@contextmanager
def _shown_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if not is_bad_input(error):
            raise
        # Gradio shows a message as HTML, and ours can quote the user's text.
        raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from error


def _add_write(demo: Demo) -> None:
    names = {**DISPLAY_NAMES, "language_share": f"share of {demo.generator.model.config.steered_language}"}

    def write(
        persona: str, own: str, seed_words: str, control: str, amount: float, script: str
    ) -> list[object]:
        steering = {key: amount for key in ("language_share", "cmi") if names[key] == control}
        with _shown_errors():
            written = demo.write(persona, own, seed_words, script=_SCRIPTS[script], **steering)
        table = {
            "headers": ["Text", *map(names.get, written[0].scores)],
            "data": [
                [number, *(round(score, 2) for score in text.scores.values())]
                for number, text in enumerate(written, start=1)
            ],
        }
        return [*(text.spans for text in written), table]

    inputs = [
        gr.Dropdown(demo.personas, value="unknown", label="Persona"),
        gr.Textbox(label="Or a few texts of your own, one to a line"),
        gr.Textbox(label="Begin with"),
        gr.Radio(["nothing", names["language_share"], "CMI"], value="nothing", label="Steer"),
        gr.Slider(0, 1, value=0.5, step=0.05, label="Amount"),
        gr.Radio(list(_SCRIPTS), value="any", label="Script"),
    ]
    texts = [gr.HighlightedText(label=f"Text {place + 1}") for place in range(TEXTS_WRITTEN)]
    scores = gr.Dataframe(label="Scores", headers=["Text", "CMI"])
    gr.Button().click(write, inputs, [*texts, scores], concurrency_id=MODELS_QUEUE)


def _add_analyse(demo: Demo) -> None:
    def analyse(text: str) -> tuple[object, ...]:
        with _shown_errors():
            return tuple(demo.analyse(text))

    outputs = [
        gr.HighlightedText(label="Languages"),
        gr.Number(label="Code-mixing index", precision=2),
        gr.HighlightedText(label="Parts of speech"),
        gr.Label(label="Sentiment"),
    ]
    gr.Button().click(analyse, gr.Textbox(label="Text"), outputs, concurrency_id=MODELS_QUEUE)
