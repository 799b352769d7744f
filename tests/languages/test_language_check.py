import pytest

from paradox_hit.languages import language_check
from paradox_hit.languages.language_check import TextSample, language_warning

OURS = [
    "kya hua",
    "ok",
    "I don't want your nautanki",
    "delivery late thi aur packet phata hua tha",
    "मुझे यह किताब बहुत पसंद आई",
    "paisa de do yo la",
    "😂😂 @ravi #IPL https://t.co/x 123",
    "𝐤𝐲𝐚 𝐛𝐚𝐚𝐭 ｈａｉ",
    "",
]


@pytest.mark.parametrize("text", OURS)
def test_hindi_and_english_pass(text):
    assert language_warning(text) is None


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("El pedido llegó tarde y la caja estaba rota", "Spanish"),
        ("Je ne suis pas content de cette commande", "French"),
        ("Das Paket ist leider nicht angekommen", "German"),
        ("मला हे पुस्तक खूप आवडले आहे", "Marathi"),
        ("আমি আজ অফিসে যাব না", "Bengali script"),
        ("یہ کتاب بہت اچھی ہے", "Arabic script"),
        ("这个产品非常好用", "Cjk script"),
    ],
)
def test_another_language_is_named(text, language):
    assert f"like {language}." in language_warning(text)


def test_it_takes_much_of_the_input():
    spanish = "El pedido llegó tarde y la caja estaba rota"
    assert language_warning([OURS[3]] * 9 + [spanish]) is None
    assert language_warning([OURS[3]] * 5 + [spanish] * 5).startswith("About 50%")


def test_plain_hinglish_needs_no_model(monkeypatch):
    monkeypatch.setattr(language_check, "_classifier", None)
    assert language_warning(OURS) is None


def test_the_sample_is_bounded_and_reaches_the_end():
    sample = TextSample()
    sample.add(["a" * 1000] * 5000 + ["b"] * 5000)
    assert len(sample.texts) == 200 and max(map(len, sample.texts)) == 300
    assert 75 < sample.texts.count("b") < 125


@pytest.mark.parametrize("name", ["tag", "classify"])
def test_a_command_warns_once_and_still_answers(name, command, tmp_path, caplog):
    (file := tmp_path / "texts.txt").write_text("Je ne suis pas content de cette commande\n" * 3)
    assert len(command(name, file).splitlines()) == 3
    assert caplog.text.count("like French") == 1


def test_a_model_of_the_users_own_may_know_other_languages(command, tmp_path, caplog):
    (file := tmp_path / "texts.txt").write_text("Je ne suis pas content de cette commande\n")
    command("export", "hit-hinglish-lid", "--output_dir", tmp_path / "mine")
    command("tag", file, "--model", tmp_path / "mine")
    assert "French" not in caplog.text
