import hashlib
from collections import Counter

import pytest

from attention_course.text.split import split_of, split_pairs

SENTENCES = [f"Sentence number {n}." for n in range(3000)]


def test_the_split_is_the_documented_hash():
    for n, sentence in enumerate(SENTENCES):
        bucket = int(hashlib.sha256(b"sentencenumber%d" % n).hexdigest()[:16], 16) % 100
        assert split_of(sentence) == (["test", "dev"] + ["train"] * 98)[bucket]
    assert Counter(map(split_of, SENTENCES)).keys() == {"train", "dev", "test"}


def test_case_spacing_and_punctuation_cannot_move_a_sentence():
    for sentence in SENTENCES:
        assert split_of(sentence.upper().replace(" ", " , ") + "!") == split_of(sentence)


def test_all_translations_of_a_sentence_stay_together():
    splits = split_pairs((s, t) for t in ("primo", "secondo", "primo") for s in SENTENCES)
    parts = [splits.train, splits.dev, splits.test]
    assert sum(map(len, parts)) == len(SENTENCES)
    assert all(targets == ["primo", "secondo"] for part in parts for targets in part.values())
    assert splits.training_pairs() == [(source, "primo") for source in splits.train]


@pytest.mark.corpus
def test_the_running_example_is_in_the_training_data_as_the_lessons_say(real_splits):
    assert "Sei libero domani?" in real_splits.train["Are you free tomorrow?"]


def test_by_target_holds_out_what_the_other_direction_does():
    english = [f"Sentence {n}." for n in range(2000)]
    splits = split_pairs([(f"Phrase {n // 2}.", text) for n, text in enumerate(english)], True)
    held = {
        name: {text for texts in part.values() for text in texts}
        for name, part in vars(splits).items()
    }
    assert {text for text in english if split_of(text) == "test"} <= held["test"]
    assert {split_of(text) for text in held["train"]} == {"train"}
    assert held["dev"]
    assert sum(map(len, vars(splits).values())) == 1000
