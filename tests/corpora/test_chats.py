"""WhatsApp exports. The messages are model-written."""

import pytest

from paradox_hit.corpora import read_authored_texts

MESSAGES = {
    "author": ["Asha", "+91 90000 00000", "Asha"],
    "text": ["aaj, text karna", "note: 5 baje\nstation pe", "pahunch gayi"],
}
STAMPS = {
    "android": "05/06/24, 9:{} pm - ",
    "narrow space": "5/6/24, 9:{}\u202fPM - ",
    "24 hours": "05/06/2024, 21:{} - ",
    "dots": "05.06.24, 21:{} - ",
    "iso": "2024-06-05, 9:{} p.m. - ",
    "iphone": "[05/06/24, 9:{}:02 PM] ",
    "iphone, 24 hours": "[05/06/24, 21:{}:02] ",
    "copied": "[9:{} pm, 05/06/2024] ",
}


def chat(stamp, *messages):
    return "".join(f"{stamp.format(10 + i)}{message}\n" for i, message in enumerate(messages))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("form", STAMPS)
def test_every_form_gives_the_same_messages(write, form, line_end):
    messages = [f"{author}: {text}" for author, text in zip(*MESSAGES.values(), strict=True)]
    content = chat(STAMPS[form], 'Asha created group "Trip: Goa"', *messages).replace("\n", line_end)
    assert read_authored_texts(write("_chat.txt", content)).to_dict() == MESSAGES


@pytest.mark.parametrize(
    "message",
    [
        "Messages and calls are end-to-end encrypted. Tap to learn more.",
        "Asha added Ravi",
        'Asha changed the subject from "a: b" to "c"',
        "Ravi: <Media omitted>",
        "Ravi: IMG-20240605-WA0001.jpg (file attached)",
        "Ravi: This message was deleted",
        "Ravi: POLL:\nkab?\nOPTION: aaj (1 vote)",
        "Ravi: location: https://maps.example/?q=1,2",
        "Ravi:",
        "Ravi: \u200eimage omitted",
        "Ravi: \u200e<attached: 00000012-PHOTO.jpg>",
        "Ravi: plan.pdf • \u200e3 pages \u200edocument omitted",
        "Trip: \u200eAsha added you",
    ],
)
def test_what_nobody_wrote_is_dropped(write, message):
    content = chat(STAMPS["android"], message, "Asha: kya hua")
    assert read_authored_texts(write("a.txt", content)).to_list() == [{"author": "Asha", "text": "kya hua"}]


@pytest.mark.parametrize(
    "message",
    [
        "Asha: kya hua <This message was edited>",
        "Asha: kya hua \u200e<This message was edited>",
        "Asha: <Media omitted>\nkya hua",
        "Asha: kya hua \u200eimage omitted",
        "~\u202fAsha: kya hua",
    ],
)
def test_what_the_app_adds_to_a_message_is_removed(write, message):
    content = "\u200e" + chat(STAMPS["iphone"], message)
    assert read_authored_texts(write("a.txt", content)).to_list() == [{"author": "Asha", "text": "kya hua"}]
