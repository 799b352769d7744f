"""The demo's Gradio page: its three tabs, their words and their examples."""

from importlib.resources import files
from typing import Any

import gradio as gr

from paradox_hit.demo import rewriting, understanding, writing
from paradox_hit.demo.actions import TEXTS_WRITTEN, Demo
from paradox_hit.demo.api import add_routes
from paradox_hit.demo.controls import Form, Values
from paradox_hit.demo.files import MOST_ROWS
from paradox_hit.demo.results import CMI_MEANING, Result
from paradox_hit.generation.persona_descriptions import script_name
from paradox_hit.languages.names import language_name

_INTRODUCTION = """# paradox-hit
Write, rewrite and understand Hinglish: Hindi and English mixed, in Roman script or Devanagari."""
_CAUTION = (
    "The models are small, and make mistakes. The writer learned partly from political tweets, and can be "
    "offensive. Do not use it to pass for a real person."
)
_KEEP_FILES = 3600  # seconds
_REGISTERS = {"tweet": "Tweet", "chat": "Chat", "request": "Request to an assistant", "review": "Review"}
_OWN_TEXTS = """yaar aaj ka traffic was insane
chai ke bina meeting nahi hoti
weekend pe movie chalein kya
kal ka match ekdum zabardast tha"""

Examples = dict[str, dict[str, Any]]

_WRITING_EXAMPLES: Examples = {
    "About cricket": {"search": "cricket", "seed_words": "aaj ka match"},
    "A review, half in Hindi": {"register": "review", "mix": "share", "share": 50},
    "In Devanagari": {"search": "Devanagari", "script": "native"},
    "Like my own texts": {"source": "own", "own": _OWN_TEXTS},
}
_REWRITING_EXAMPLES: Examples = {
    "From English": {"text": "I was charged twice for the same order."},
    "From Hindi": {"text": "मेरी उड़ान रद्द हो गई है, अब मैं क्या करूँ?"},
    "Into Devanagari": {
        "text": "kal meeting ke baad call karna, bahut zaroori baat hai",
        "job": "devanagari",
    },
    "Into Roman script": {"text": "आज मौसम बहुत अच्छा है, चलो बाहर चलते हैं", "job": "roman"},
}
_UNDERSTANDING_EXAMPLES: Examples = {
    "A happy review": {"text": "yaar the movie was ekdum zabardast, maza aa gaya"},
    "A complaint": {"text": "service bahut kharab hai, refund abhi tak nahi aaya"},
    "With names": {"text": "Virat Kohli ne kal Mumbai mein century maari"},
    "In Devanagari": {"text": "यह phone बहुत अच्छा है, battery भी शानदार है"},
}


def build_page(demo: Demo) -> gr.Blocks:
    """`paradox_hit.demo.server.serve` launches it with limits on what it takes, serves and calls."""
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    with gr.Blocks(title="paradox-hit", analytics_enabled=False, delete_cache=(_KEEP_FILES,) * 2) as page:
        add_routes(demo)
        gr.Markdown(_INTRODUCTION)
        with gr.Tab("Write"):
            _writing_tab(demo)
        with gr.Tab("Rewrite"):
            _rewriting_tab(demo)
        with gr.Tab("Understand"):
            _understanding_tab(demo)
        # Not left to `launch`, so that the page looks the same wherever it is launched or mounted.
        gr.HTML(f'<p class="note">{_CAUTION}</p>', head=f"<style>{style}</style>", js_on_load=script)
    return page


def _writing_tab(demo: Demo) -> None:
    def answer(values: Values) -> Result:
        wish = writing.Wish(
            values["register"],
            values.number("share") / 100 if values["mix"] == "share" else None,
            values.number("cmi") if values["mix"] == "cmi" else None,
            values["script"] or None,
            values.text("seed_words"),
            values.text("history"),
            values.number("temperature"),
        )
        if values["source"] == "file":
            return writing.write_for_file(demo, values.upload(), wish)
        if values["source"] == "own":
            return writing.write_like(demo, values.text("own"), wish)
        persona = writing.chosen_persona(demo, values.text("search"), values["persona"])
        return writing.write_as(demo, persona, wish)

    gr.Markdown("Make up new texts in someone's manner.")
    form = Form("write", _writing_examples(demo))
    with gr.Row(elem_classes="form-and-result"):
        with gr.Column():
            _add_authors(form, demo)
            _add_wishes(form, demo)
        with gr.Column(elem_classes="results"):
            form.answer_with(
                answer, "Write", f"Press Write, or try an example, for {TEXTS_WRITTEN} new texts."
            )


def _writing_examples(demo: Demo) -> Examples:
    """Each with the persona that its search finds. Another model may lack that, or the example's register."""
    config = demo.generator.model.config
    return {
        label: {**example, "persona": found[0].name}
        for label, example in _WRITING_EXAMPLES.items()
        if config.steered_language == "hi"
        and example.get("register") in (None, *(config.registers or ()))
        and (found := demo.catalog.search(example.get("search", "")))
    }


def _add_authors(form: Form, demo: Demo) -> None:
    sources = [("A persona", "persona"), ("My own texts", "own"), ("A file", "file")]
    form.add("source", gr.Radio(sources, value="persona", label="Write like"))
    with form.shown_for("source", "persona"):
        form.add_personas(demo)
    with form.shown_for("source", "own"):
        info = "A few, one to a line. The model takes their mix, script and spelling. Shift+Enter runs it."
        form.add("own", gr.Textbox(label="Your own texts", info=info, lines=4))
    with form.shown_for("source", "file"):
        what = "Each row gets a new text, in the manner of its “author” if there is such a column."
        form.add_file(what, writing.MOST_ROWS_TO_WRITE)


def _add_wishes(form: Form, demo: Demo) -> None:
    model = demo.generator.model
    config = model.config
    kinds = [(_REGISTERS.get(name, name), name) for name in config.registers or ()]
    first = kinds[0][1] if kinds else None
    form.add("register", gr.Radio(kinds, value=first, label="Kind of text", visible=bool(kinds)))
    with gr.Column(visible=bool(config.steered_language)):
        _add_mix(form, language_name(str(config.steered_language)), "As the author does", with_cmi=True)
        scripts = [("The author's", ""), ("Roman", "roman"), (script_name("native", config), "native")]
        form.add("script", gr.Radio(scripts, value="", label="Script"))
    with gr.Accordion("More options", open=False):
        form.add("seed_words", gr.Textbox(label="Begin with", info="Each text's first words.", max_lines=1))
        info = "The history: what the author wrote just before. The new texts may borrow its words."
        form.add("history", gr.Textbox(label="Previous text", info=info, max_lines=3))
        info = (
            "How many chances the model takes. Low is safe and repetitive; high is varied, with less sense."
        )
        usual = min(max(model.generation_config.temperature or 1.0, 0.3), 1.5)
        form.add("temperature", gr.Slider(0.3, 1.5, usual, step=0.01, label="Temperature", info=info))


def _add_mix(form: Form, language: str, unasked: str, with_cmi: bool = False) -> None:
    """A slider shows only while it steers."""
    mixes = [(unasked, ""), (f"Set the share of {language}", "share"), *[("Set the CMI", "cmi")] * with_cmi]
    form.add("mix", gr.Radio(mixes, value="", label="Mix of languages"))
    with form.shown_for("mix", "share"):
        form.add("share", gr.Slider(0, 100, 50, step=5, label=f"Share of {language} words, in %"))
    if with_cmi:
        with form.shown_for("mix", "cmi"):
            form.add("cmi", gr.Slider(0, 0.5, 0.3, step=0.05, label="CMI", info=CMI_MEANING))


def _rewriting_tab(demo: Demo) -> None:
    def answer(values: Values) -> Result:
        job, is_file = values["job"], values["source"] == "file"
        if job != "rewrite" and is_file:
            return rewriting.transliterate_file(demo, values.upload(), job)
        if job != "rewrite":
            return rewriting.transliterate(demo, values.text("text"), job)
        manner = rewriting.Manner(
            writing.chosen_persona(demo, values.text("search"), values["persona"]),
            values.number("share") / 100 if values["mix"] else None,
            values["script"] or None,
            values.text("protect"),
        )
        if is_file:
            return rewriting.rewrite_file(demo, values.upload(), manner)
        return rewriting.rewrite(demo, values.text("text"), manner)

    gr.Markdown(
        "Say the same thing in Hinglish, or transliterate it: keep the words, and change their script."
    )
    form = Form("rewrite", _REWRITING_EXAMPLES)
    with gr.Row(elem_classes="form-and-result"):
        with gr.Column():
            form.add_text_or_file("Each row is rewritten.", MOST_ROWS)
            jobs = [
                ("Rewrite as Hinglish", "rewrite"),
                ("Transliterate to Devanagari", "devanagari"),
                ("Transliterate to Roman", "roman"),
            ]
            form.add("job", gr.Radio(jobs, value="rewrite", label="What to do"))
            with form.shown_for("job", "rewrite"):
                _add_manner(form, demo)
        with gr.Column(elem_classes="results"):
            form.answer_with(
                answer, "Convert", "Give a text in English, Hindi or Hinglish. Short ones work best."
            )


def _add_manner(form: Form, demo: Demo) -> None:
    _add_mix(form, "Hindi", "As people usually do")
    scripts = [("Automatic", ""), ("Roman", "roman"), ("Devanagari", "devanagari")]
    form.add("script", gr.Radio(scripts, value="", label="Script of the Hindi words"))
    with gr.Accordion("More options", open=False):
        info = "With commas between them. Numbers, links and names with a capital stay anyway."
        form.add("protect", gr.Textbox(label="Words to keep as they are", info=info, max_lines=1))
        form.add_personas(demo)


def _understanding_tab(demo: Demo) -> None:
    def answer(values: Values) -> Result:
        if values["source"] == "file":
            return understanding.understand_file(demo, values.upload())
        return understanding.understand(demo, values.text("text"))

    gr.Markdown("Find a text's languages, its sentiment, the names in it, and whether it is abusive.")
    form = Form("understand", _UNDERSTANDING_EXAMPLES)
    with gr.Row(elem_classes="form-and-result"):
        with gr.Column():
            form.add_text_or_file("Each row is analysed.", MOST_ROWS)
        with gr.Column(elem_classes="results"):
            form.answer_with(
                answer, "Analyse", "Give a text in Hinglish, Hindi or English, or try an example."
            )
