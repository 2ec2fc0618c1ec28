import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.annotator.english import split_english
from model.annotator.segmentation import passages
from schemas.document import Document


def words_of(text):
    found = passages(Document("d", "s", text))
    return [sentence.words for _, passage in found for sentence in split_english(passage)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Dr. O'Neil didn't join McKay Inc. in May.",
            "Dr. O'Neil did n't join McKay Inc. in May .",
        ),
        ("Lena’s Oslo-based firm (1931–2004).", "Lena ’s Oslo - based firm ( 1931 – 2004 ) ."),
        ('He said "no."', 'He said " no . "'),
    ],
)
def test_words_are_split_as_in_the_treebanks(text, words):
    assert words_of(text) == [words.split()]


def test_a_quotation_of_several_sentences_is_split():
    sentences = [
        " ".join(words) for words in words_of('"I like Oslo. Why?" she asked. "Go!" He left.')
    ]
    assert sentences == ['" I like Oslo .', 'Why ? " she asked .', '" Go ! "', "He left ."]


@given(
    st.text(
        st.sampled_from("ab AZ1.,'’\"!?-–_()[]\n\r\t\u00a0é🚀漢。…") | st.characters(codec="utf-8")
    )
)
def test_words_are_in_order_and_cover_all_letters_and_digits(text):
    spans = [
        (shift + start, shift + end, word)
        for shift, passage in passages(Document("d", "s", text))
        for each in split_english(passage)
        for start, end, word in zip(each.word_starts, each.word_ends, each.words, strict=True)
    ]
    position = 0
    for start, end, word in [*spans, (len(text), len(text), "")]:
        assert position <= start
        assert text[start:end] == word
        assert not any(map(str.isalnum, text[position:start]))
        position = end


@given(st.data())
def test_wrapping_changes_no_word_or_sentence(data):
    text = (
        'Dr. J. Smith of Acme Inc. left the U.S. on Jan. 5. "Why?" she asked. He said: no. 2 - 1.'
    )
    breaks = st.sampled_from([" ", "\n", "\r\n", " \n  "])
    assert words_of("".join(word + data.draw(breaks) for word in text.split())) == words_of(text)
