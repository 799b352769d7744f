"""An instruction-tuned model that is asked for a tweet, with or without one of the author's."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from transformers import pipeline

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_REQUEST = "Write one tweet that mixes Hindi and English. Give only the tweet."
_EXAMPLE = "A person once wrote this tweet:\n{}\nWrite in their manner. "


def write_with_chat_model(rows: Sequence[Mapping[str, Any]], one_example: bool) -> list[str]:
    """Each answer is made to begin with the first word of its row's text."""
    chat = pipeline("text-generation", MODEL, dtype=torch.float32)
    chat.tokenizer.padding_side = "left"
    conversations = [
        [
            {"role": "user", "content": (_EXAMPLE.format(*row["history"]) if one_example else "") + _REQUEST},
            {"role": "assistant", "content": row["text"].split()[0]},
        ]
        for row in rows
    ]
    answers = chat(conversations, batch_size=25, max_new_tokens=48, do_sample=True, top_k=0, top_p=0.9)
    return [answer[0]["generated_text"][-1]["content"] for answer in answers]
