"""What the shipped models learn from is right, and holds nothing that is held out."""

import re
import shlex
from collections import Counter

import numpy as np
import pytest

from attention_course.checkpoint import load_checkpoint
from attention_course.text.grammar import generate
from attention_course.text.split import letters, split_of
from recipes.__main__ import described, main, train
from recipes.corpora import Corpora
from recipes.second_run import PASSES, varied_pairs
from recipes.settings import SHIPPED, Settings
from recipes.substitution import Substitution

PAIRS = [(pair.source, pair.target) for pair in generate(900)]


@pytest.fixture
def corpora(tmp_path):
    """The two corpora share some English sentences. Italian in capitals stands in for French."""
    italian = [*PAIRS[:600], ("Good morning!", "Buongiorno!")]
    french = [(source, target.upper()) for source, target in PAIRS[300:]]
    for name, pairs in (("it.tsv", italian), ("fr.tsv", french)):
        (tmp_path / name).write_text("".join(f"{s}\t{t}\n" for s, t in pairs), encoding="utf-8")
    return Corpora(tmp_path / "it.tsv", tmp_path / "fr.tsv")


def test_names_places_and_numbers_change_on_both_sides_alike():
    pair = "Tom has three dogs in Boston.", "Tom ha tre cani a Boston."
    made = set(Substitution("en", "it")([pair] * 2000))
    cities = set()
    for source, target in made:
        who, count, city = re.fullmatch(r"(\w+) has (\w+) dogs in (.+)\.", source).groups()
        opening = f"{who} ha {'tre' if count == 'three' else int(count)} cani a "
        assert target.startswith(opening)
        cities.add((city, target.removeprefix(opening)[:-1]))
    assert {("Boston", "Boston"), ("Paris", "Parigi"), ("New York", "New York")} <= cities
    assert ("Paris", "Paris") not in cities and len(made) > 1000


@pytest.mark.parametrize(
    "pair",
    [
        ("Tom is here.", "Lui è qui."),
        ("It is 2:30.", "Sono le 2:30."),
        ("I am twenty-two.", "Ho ventidue anni."),
        ("I love Australia.", "Amo l'Australia."),
    ],
)
def test_a_pair_stays_when_a_change_could_make_it_wrong(pair):
    assert set(Substitution("en", "it")([pair] * 50)) == {pair}


@pytest.mark.parametrize("direction", ["en-it", "fr-en"])
def test_no_held_out_sentence_is_learnt(corpora, direction):
    splits = corpora.splits[direction]
    held = {letters(source) for source in [*splits.dev, *splits.test, "good morning"]}
    learnt = {letters(source) for source, _ in varied_pairs(corpora, direction)}
    assert len(held) > 3 and len(learnt) > 500 and not held & learnt


def corpora_of(folder, pairs):
    (folder / "few.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in pairs), encoding="utf-8")
    return Corpora(folder / "few.tsv", folder / "few.tsv")


def test_a_changed_number_never_makes_a_test_sentence(tmp_path):
    pairs = [(f"I saw {n} dogs.", f"Ho visto {n} cani.") for n in range(100, 1000)]
    assert {split_of(source) for source, _ in pairs} == {"train", "dev", "test"}
    made = varied_pairs(corpora_of(tmp_path, pairs[::2]), "en-it")
    assert set(made) & set(pairs[1::2])
    assert {split_of(source) for source, _ in made} == {"train"}


def test_other_translations_are_learnt_and_the_first_most(tmp_path):
    pairs = [(s, f"{t} {which}") for s, t in PAIRS for which in ("prima", "seconda", "terza")]
    made = varied_pairs(corpora_of(tmp_path, pairs), "en-it")
    drawn = Counter(target.split()[-1] for _, target in made)
    assert drawn["prima"] > 10 * max(drawn["seconda"], drawn["terza"])
    assert min(drawn.values()) > 0.03 * PASSES * len(PAIRS)


@pytest.mark.parametrize("chosen", SHIPPED, ids=lambda chosen: chosen.name)
def test_the_settings_are_those_that_made_the_shipped_models(chosen):
    about = load_checkpoint(chosen.name).about
    assert shlex.split(about["commands"][0])[1:] == chosen.first_run(about["data"]["file"])
    assert about["second_run"]["recipe"].items() <= vars(chosen.second_run).items()


@pytest.mark.parametrize("chosen", SHIPPED, ids=lambda chosen: chosen.name)
def test_the_recorded_command_is_one_that_the_recipes_take(chosen, tmp_path, monkeypatch):
    words = shlex.split(load_checkpoint(chosen.name).about["commands"][1])
    monkeypatch.chdir(tmp_path)
    for name in ("eng-ita.tsv.gz", "eng-fra.tsv.gz"):
        (tmp_path / name).touch()
    assert words[:3] == ["python", "-m", "recipes"]
    assert main.make_context("recipes", words[3:]).params["italian"].name == "eng-ita.tsv.gz"


def test_both_runs_are_made_and_a_finished_one_is_not_made_again(corpora, tmp_path):
    chosen, work = Settings("en-it", "luong", 16, 3, 2), tmp_path / "work"
    second = train(chosen, corpora, work, "cpu")
    first = load_checkpoint(work / "first" / chosen.name)
    assert (
        first.about["training"]["steps"] == 3 and second.about["second_run"]["recipe"]["steps"] == 2
    )
    moved = [np.abs(first.weights[name] - new).max() for name, new in second.weights.items()]
    assert 0 < max(moved) < 0.05
    written = {path: path.stat().st_mtime_ns for path in work.rglob("*")}
    train(chosen, corpora, work, "cpu")
    assert written == {path: path.stat().st_mtime_ns for path in work.rglob("*")}
    about = described(second, chosen, corpora).about
    assert about["scores"]["test"]["sentences"] == len(corpora.splits["en-it"].test)
    assert str(tmp_path) not in repr(about)
