"""The page of a metric's Space. The widget of `evaluate` uses parts that Gradio 4 removed."""

from pathlib import Path

import evaluate
import gradio
from evaluate.utils.gradio import parse_readme

from modeling_hit.errors import ModelInputError


def build_page(folder: Path) -> gradio.Interface:
    metric = evaluate.load(str(next(path for path in folder.glob("*.py") if path.name != "app.py")))
    names = ["predictions", "references"] if metric.needs_references else ["predictions"]

    def score(tagged: bool, *boxes: str) -> dict:
        inputs = {name: box.splitlines() for name, box in zip(names, boxes, strict=True)}
        try:
            return metric.compute(**inputs, tagged=tagged)
        except ModelInputError as error:
            raise gradio.Error(str(error)) from error

    return gradio.Interface(
        score,
        inputs=[
            gradio.Checkbox(label="The lines are language tags, such as: hi hi en"),
            *(gradio.Textbox(label=f"{name.title()}, one to a line", lines=5) for name in names),
        ],
        outputs=gradio.JSON(label="Result"),
        title=metric.name,
        description=metric.description,
        article=parse_readme(folder / "README.md"),
        flagging_mode="never",
    )
