import pytest
import torch
from transformers import BertConfig, BertForTokenClassification, BertModel, BertTokenizer, pipeline

from evaluate_metrics import LanguageTagger, adapters

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "hola", "amig", "##o", "friend", "##s", "!"]
PIECE_LABELS = {"hola": 0, "amig": 0, "##o": 1, "friend": 1, "##s": 0, "!": 1}


@pytest.fixture
def classifier():
    """A BERT without layers or positions, which gives each piece its label in PIECE_LABELS."""
    config = BertConfig(
        vocab_size=len(PIECES),
        hidden_size=3,
        num_attention_heads=1,
        num_hidden_layers=0,
        max_position_embeddings=16,
        id2label={0: "B-ES", 1: "B-EN", 2: "O"},
    )
    model = BertForTokenClassification(config)
    embeddings = model.bert.embeddings
    embeddings.position_embeddings.weight.data.zero_()
    embeddings.token_type_embeddings.weight.data.zero_()
    embeddings.word_embeddings.weight.data = torch.eye(3)[[PIECE_LABELS.get(piece, 2) for piece in PIECES]]
    model.classifier.weight.data = torch.eye(3)
    return model, BertTokenizer(vocab={piece: number for number, piece in enumerate(PIECES)})


@pytest.fixture
def folder(classifier, tmp_path):
    for part in classifier:
        part.save_pretrained(tmp_path)
    return tmp_path


def test_every_form_of_a_model_labels_a_word_by_its_first_piece(classifier, folder):
    loaded = BertForTokenClassification.from_pretrained(folder)
    for tagger in (classifier, folder, str(folder), loaded, pipeline("token-classification", str(folder))):
        assert LanguageTagger(tagger)(["hola amigo friends zzz !", ""]) == [("es", "es", "en"), ()]


def test_a_text_longer_than_the_window_is_tagged_whole(classifier):
    assert LanguageTagger(classifier)("hola amigo friends " * 30) == [("es", "es", "en") * 30]


def test_a_folder_is_loaded_once(folder, monkeypatch):
    first = LanguageTagger(folder)
    monkeypatch.setattr("evaluate_metrics.model_taggers._load_subword_model", None)
    assert LanguageTagger(str(folder))("hola") == first("hola") == [("es",)]


def test_a_model_that_changed_is_asked_again_and_signed_anew(classifier):
    before = LanguageTagger(classifier)
    assert before("hola") == [("es",)]
    model = classifier[0]
    model.classifier.bias.data[1] = 10
    after = LanguageTagger(classifier)
    assert after("hola") == [("en",)]
    assert after.settings["tagger"] != before.settings["tagger"]
    assert model.training


def test_unnamed_labels_need_a_map(classifier):
    classifier[0].config.id2label = {number: f"LABEL_{number}" for number in range(3)}
    with pytest.raises(ValueError, match="label_map"):
        LanguageTagger(classifier)("hola")
    assert LanguageTagger(classifier, label_map={"LABEL_0": "es"})("hola") == [("es",)]


def test_what_is_no_tagger_is_refused(classifier, folder):
    BertModel(classifier[0].config).save_pretrained(folder)
    with pytest.raises(ValueError, match="not a trained token classifier"):
        LanguageTagger(folder)
    with pytest.raises(ValueError, match="no-such-folder"):
        LanguageTagger(folder / "no-such-folder")
    with pytest.raises(ValueError, match="not 3"):
        LanguageTagger(3)


@pytest.mark.parametrize(
    "answer",
    [
        ["es", "en"],
        "es en",
        ["es", "es", "en", "en"],
        [("hola", "es"), ("friend", "en")],
    ],
)
def test_a_function_may_split_words_its_own_way(answer):
    assert LanguageTagger(lambda text: answer)("Hola, friend!") == [("es", "en")]


@pytest.mark.parametrize(
    ("answer", "message"),
    [(["es"] * 3, "3 labels for the 2 words"), (None, "returned"), ([("adios", "es")], "'adios'")],
)
def test_a_wrong_answer_of_a_function_is_named(answer, message):
    with pytest.raises(ValueError, match=message):
        LanguageTagger(lambda text: answer)("Hola, friend!")


def test_memory_is_bounded_but_keeps_the_texts_in_use(lexicon, monkeypatch):
    monkeypatch.setattr(adapters, "_TEXTS_REMEMBERED", 2)
    tagger = LanguageTagger(lexicon)
    for texts in (["a", "b", "c"], ["a", "b", "c"], ["d"], ["a"]):
        tagger(texts)
    assert lexicon.calls == ["a", "b", "c", "d", "a"]


def test_the_known_languages_are_those_among_a_models_labels(classifier, lexicon):
    assert LanguageTagger(classifier).known_languages == {"es", "en"}
    assert LanguageTagger(classifier, label_map={"es": "ca"}, languages=["ca"]).known_languages == {"ca"}
    assert LanguageTagger(lexicon).known_languages is None


@pytest.mark.parametrize(
    "name", ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
)
def test_a_cut_file_of_a_subword_model_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(ValueError, match=name):
        LanguageTagger(folder)


def test_a_subword_model_without_its_vocabulary_is_refused(folder):
    (folder / "tokenizer.json").unlink()
    with pytest.raises(ValueError, match=r"tokenizer\.json"):
        LanguageTagger(folder)
