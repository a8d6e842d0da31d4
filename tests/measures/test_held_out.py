import pytest
import sacrebleu

from attention_course.measures.bleu import bleu, row_bleu
from attention_course.text.repetition import is_broken


def test_row_bleu_scores_each_reference_alone():
    said = ["Oggi sono molto stanco.", "Il cane dorme qui."]
    references = [["Oggi sono molto stanco.", "Oggi sono molto stanca."], ["Il cane dorme qui."]]
    rows = sacrebleu.corpus_bleu([said[0], *said], [[*references[0], *references[1]]])
    assert row_bleu(said, references) == pytest.approx(rows.score)
    assert rows.score < 90 < bleu(said, references)


@pytest.mark.parametrize(
    ("source", "translation", "broken"),
    [
        ("I like tea.", "Mi piace il tè.", False),
        ("I like tea.", "", True),
        ("I like tea.", ".", True),
        ("I like tea.", "Mi piace il tè di tè di tè.", True),
        ("I like tea.", "Mi piace piace piace.", True),
        ("I like tea.", "Mi piacecececece.", True),
        ("Go slowly.", "Vai piano piano.", False),
        ("No, no, no!", "No, no, no!", False),
        ("I have 1000000 books.", "Ho 1000000 libri.", False),
    ],
)
def test_a_broken_translation_is_empty_or_loops(source, translation, broken):
    assert is_broken(source, translation) == broken
