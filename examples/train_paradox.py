"""Train PARADOX, and print a few of its texts.

accelerate launch examples/train_paradox.py                          # a small embedded corpus
accelerate launch examples/train_paradox.py --data persona-twitter   # or your own file
"""

from accelerate import PartialState

from modeling_paradox import ParadoxPipeline
from paradox_hit.errors import exit_on_bad_input
from paradox_hit.generation import parse_arguments, train_paradox


def main() -> None:
    args, training = parse_arguments(description=__doc__.splitlines()[0])
    model, tokenizer, result = train_paradox(args, training)
    if PartialState().is_main_process:
        print(f"Saved to {training.output_dir}.")
        print("Validation: {bits_per_character:.3f} bits per character.".format(**result.validation))
        write = ParadoxPipeline(model, tokenizer, device=model.device)
        for persona in list(model.config.persona2id)[:5]:
            [text] = write(persona=persona, top_p=0.8)
            print(f"{persona}: {text['generated_text']}")


if __name__ == "__main__":
    with exit_on_bad_input():
        main()
