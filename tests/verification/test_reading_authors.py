import pytest

from upheld.verification.reading.sources import read_passages


def said(source):
    return [(passage.author, passage.text) for passage in read_passages(source)]


@pytest.mark.parametrize(
    ("source", "first", "second"),
    [
        ("Maria: I will pay. It is due.\nTom: Good.", "Maria", "Tom"),
        ("**Maria Ruiz:** I will pay.\nIt is due.\n**Tom (Sales):** Good.", "Maria Ruiz", "Tom (Sales)"),
        ("SPEAKER 1: I will pay. It is due.\n\nSPEAKER 2: Good.", "SPEAKER 1", "SPEAKER 2"),
        ("customer:\nI will pay. It is due.\nagent:\nGood.", "customer", "agent"),
    ],
)
def test_every_sentence_of_a_turn_has_its_speaker(source, first, second):
    assert said(source) == [(first, "I will pay."), (first, "It is due."), (second, "Good.")]


def test_the_time_of_a_turn_stays_in_its_text():
    assert said("[10:02] Tom: We rolled back.\n[10:05] Ana: Thanks.\nPrice: $5") == [
        ("Tom", "[10:02] We rolled back."),
        ("Ana", "[10:05] Thanks."),
        ("Ana", "Price: $5"),
    ]


def test_a_play_names_its_speakers_on_lines_of_their_own():
    play = "ACT I\n\nKING.\nI am cold.\n\nFOOL.\nAre you?\n\nKING.\nYes."
    assert said(play)[1:] == [("KING", "I am cold."), ("FOOL", "Are you?"), ("KING", "Yes.")]


def test_what_follows_a_transcript_has_no_speaker():
    assert said("User: Hello?\nAssistant: Hi.\n\nNever give refunds.")[-1] == ("", "Never give refunds.")


@pytest.mark.parametrize(
    "source",
    [
        "Price: $5\nColour: red\nPrice: $7\nColour: blue",
        "Returns: You can return it.\nShipping: We ship daily.",
        "Q: Can I pay later?\nA: Yes, you can.\nQ: Can I cancel?\nA: No.",
        "10:02 ERROR: The disk is full.\n10:03 INFO: It was freed.",
        "From: London\nTo: Paris\nDate: 3 May",
    ],
)
def test_labels_of_facts_are_not_speakers(source):
    assert said(source)[0] == ("", said(source)[0][1])
    assert ": " in said(source)[0][1]


def test_each_part_of_an_email_thread_has_its_writer():
    thread = said(
        "Friday works.\n\nThanks,\nMaria\n\n"
        "On Mon, Mar 1, 2027 at 10:02 AM Tom Lee <tom@example.com> wrote:\n"
        "> Can we ship when we have all of the\n> parts?\n"
        "> On 26 February 2027, Ana wrote:\n> > Not before May.\n\n"
        "Bring the forms.\n\n"
        '-----Original Message-----\nFrom: "Bo Chen" <bo@example.com>\nSubject: Forms\n\nThey are signed.'
    )
    assert {
        ("Maria", "Friday works."),
        ("Tom Lee", "Can we ship when we have all of the parts?"),
        ("Ana", "Not before May."),
        ("Maria", "Bring the forms."),
        ("Bo Chen", "They are signed."),
    } <= set(thread)
