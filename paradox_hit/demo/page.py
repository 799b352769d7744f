"""The demo's Gradio page."""

import html
from collections.abc import Iterator
from contextlib import contextmanager

import gradio as gr

from evaluate_metrics.formulas import DISPLAY_NAMES
from paradox_hit.demo.actions import TEXTS_WRITTEN, Demo
from paradox_hit.errors import is_bad_input

_INTRODUCTION = """# paradox-hit
Write and understand code-mixed text. The released generator learned from political tweets, and can be
offensive. Do not use it to pass for a real person."""
_COLOURS = {"hi": "#f6c58f", "en": "#a9cdf2"}
_SCRIPTS = {"any": None, "Roman": "roman", "native (Devanagari)": "native"}


@contextmanager
def _shown_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if not is_bad_input(error):
            raise
        # Gradio shows a message as HTML, and ours can quote the user's text.
        raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from error


def _coloured_text(
    label: str, elem_id: str | None = None, elem_classes: str | None = None
) -> gr.HighlightedText:
    return gr.HighlightedText(
        label=label,
        color_map=_COLOURS,
        show_legend=True,
        show_inline_category=False,
        elem_id=elem_id,
        elem_classes=elem_classes,
    )


def _writing_tab(demo: Demo) -> None:
    language = demo.generator.model.config.steered_language
    names = {**DISPLAY_NAMES, "language_share": f"share of {language}"}
    with gr.Row():
        with gr.Column(scale=2):
            persona = gr.Dropdown(demo.personas, value="unknown", label="Persona")
            own_texts = gr.Textbox(label="Or a few texts of your own, one to a line", lines=3)
            seed_words = gr.Textbox(label="Begin with")
            with gr.Group(visible=bool(language)):
                control = gr.Radio(
                    ["nothing", names["language_share"], "CMI"], value="nothing", label="Steer"
                )
                amount = gr.Slider(0, 1, value=0.5, step=0.05, label="Amount", info="CMI goes up to 0.5.")
                script = gr.Radio(list(_SCRIPTS), value="any", label="Script")
            button = gr.Button("Write", variant="primary")
        with gr.Column(scale=3):
            texts = [
                _coloured_text(f"Text {place + 1}", elem_classes="written") for place in range(TEXTS_WRITTEN)
            ]
            scores = gr.Dataframe(
                label="Scores", interactive=False, headers=["Text", "CMI"], elem_id="scores"
            )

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

    button.click(write, [persona, own_texts, seed_words, control, amount, script], [*texts, scores])


def _analysis_tab(demo: Demo) -> None:
    text = gr.Textbox(label="Text", lines=3, placeholder="yaar the movie was ekdum zabardast")
    button = gr.Button("Analyse", variant="primary")
    languages = _coloured_text("Languages", elem_id="languages")
    parts_of_speech = gr.HighlightedText(label="Parts of speech", elem_id="parts-of-speech")
    with gr.Row():
        cmi = gr.Number(label="Code-mixing index", precision=2)
        sentiment = gr.Label(label="Sentiment", elem_id="sentiment")

    def analyse(text: str) -> tuple[object, ...]:
        with _shown_errors():
            return tuple(demo.analyse(text))

    button.click(analyse, text, [languages, cmi, parts_of_speech, sentiment])


def build_page(demo: Demo) -> gr.Blocks:
    with gr.Blocks(title="paradox-hit", analytics_enabled=False) as page:
        gr.Markdown(_INTRODUCTION)
        with gr.Tab("Generate"):
            _writing_tab(demo)
        with gr.Tab("Understand"):
            _analysis_tab(demo)
    return page
