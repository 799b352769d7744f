"""What `paradox-hit train` makes of a few thousand new tweets, starting from the large generator."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from transformers import set_seed

from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.generation import load_corpus, load_generator, load_hashes, parse_arguments, train_paradox
from paradox_hit.generation.examples import encode
from paradox_hit.generation.likelihood import likelihood
from paradox_hit.generation.loading import text_hash

START = "paradox-hinglish-large"
# Swami et al. 2018. Each tweet is a line under its id. No released model has trained on this set.
TWEETS = "sahilswami96/SarcasmDetection_CodeMixed/Dataset/Sarcasm_tweets.txt"

base, known = load_generator(START), load_hashes(START)
lines = map(base.clean, fetch(TWEETS).read_text(encoding="utf-8").splitlines())
texts = [text for text in dict.fromkeys(lines) if len(text.split()) > 2 and text_hash(text) not in known]
with TemporaryDirectory() as folder:
    data = str(Path(folder, "tweets.csv"))
    pd.DataFrame({"author": "newcomer", "text": texts}).sample(3000, random_state=0).to_csv(data, index=False)
    flags = ["--data", data, "--model_name_or_path", START, "--output_dir", f"{folder}/tuned"]
    train_paradox(*parse_arguments(flags))
    test, tuned = load_corpus(data, base.clean, None, 1)["test"], load_generator(f"{folder}/tuned")
for name, generator in {"Before": base, "After": tuned}.items():
    examples = encode(test, generator.tokenizer, generator.model.config)
    bits = likelihood(generator.model, examples, test["text"][:])["bits_per_character"]
    print(f"{name} tuning: {bits:.3f} bits per character")
set_seed(0)
print(*(text["generated_text"] for text in tuned(persona="newcomer", num_return_sequences=10)), sep="\n")
