from dataclasses import replace
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from attention_course.checkpoint import load_checkpoint, save_checkpoint
from attention_course.cli import main
from attention_course.fast_decoding.translator import BatchTranslator
from attention_course.numpy_model.translator import MOST_TOKENS, Parts, Translator
from attention_course.translate import translate_stream

SENTENCES = ["Are you free tomorrow?", "Why is it cold?"]


def run(*arguments, text=""):
    return CliRunner().invoke(main, list(map(str, arguments)), input=text)


@pytest.mark.parametrize(
    ("flags", "model", "beam"),
    [([], "en-it-luong", 1), (["--model", "en-it-bahdanau", "--beam", 3], "en-it-bahdanau", 3)],
)
def test_one_line_out_for_each_line_in(flags, model, beam):
    first, second = (Translator.load(model).translate(s, beam).text for s in SENTENCES)
    result = run("translate", *flags, text="\n\n".join(SENTENCES))
    assert (result.exit_code, result.stdout) == (0, f"{first}\n\n{second}\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_translate_alike(encoding):
    windows = run("translate", text="\r\n".join(SENTENCES).encode(encoding))
    assert windows.stdout == run("translate", text="\n".join(SENTENCES)).stdout != ""


def test_a_line_of_200_words_is_translated():
    result = run("translate", text="I like the red car and " * 34)
    assert result.exit_code == 0
    assert len(result.stdout.strip().splitlines()) == 1


def test_unknown_characters_are_reported_beside_the_output():
    result = run("translate", text="Hello.\nI see a 猫.\n")
    assert "line 2: the model does not know 猫" in result.stderr
    assert len(result.stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("name", "mark"), [("a.html", b"<script"), ("a.png", b"PNG"), ("a.svg", b"<svg")]
)
def test_plot(tmp_path, name, mark):
    assert run("translate", "--plot", tmp_path / name, text=SENTENCES[0]).exit_code == 0
    assert mark in (tmp_path / name).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["translate", "--model", "nowhere"], "no model 'nowhere'"),
        (["translate", "--plot", "a.doc"], "must end in"),
        (["translate", "--beam", 0], "--beam"),
        (["corpus", "nowhere.tsv"], "nowhere.tsv"),
    ],
)
def test_errors_name_the_cause(arguments, cause):
    result = run(*arguments, text="Hello.")
    assert isinstance(result.exception, SystemExit)
    assert cause in result.stderr


def test_corpus_prints_pairs_in_order_and_counts_apart(tmp_path):
    (tmp_path / "c.tsv").write_text("Yes.\tSì.\tcredit\nNo.\tNo.\nYes.\tSì.\n", encoding="utf-8")
    result = run("corpus", tmp_path / "c.tsv")
    assert result.stdout == "Yes.\tSì.\nNo.\tNo.\nYes.\tSì.\n"
    assert "3 pairs, 2 distinct sources" in result.stderr


def test_corpus_takes_the_reading_flags(tmp_path):
    (tmp_path / "c.csv").write_text("a;b;c\nYes.;Oui.;Sì.\n", encoding="utf-8")
    result = run("corpus", tmp_path / "c.csv", "--header", "--columns", "1,3", "--reverse")
    assert result.stdout == "Sì.\tYes.\n"
    assert "Skipped 1 row as a title or header: line 1." in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_blank_lines_and_odd_characters_survive_any_encoding(encoding, end):
    odd = end.join(["", "It\u2019s\u00a0cold.", " \t", "It\u00b4s cold.", "", ""])
    cold = Translator.load().translate("It's cold.").text
    assert run("translate", text=odd.encode(encoding)).stdout == f"\n{cold}\n\n{cold}\n\n"


def test_an_invisible_unknown_character_is_shown_by_its_code():
    assert "does not know U+0007" in run("translate", text="Hello\a.").stderr


def test_a_line_over_the_stated_length_is_refused():
    result = run("translate", text="Hello.\n" + "go " * MOST_TOKENS)
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 1)
    assert "Line 2" in result.stderr
    assert f"the limit is {MOST_TOKENS:,}" in result.stderr
    assert f"{MOST_TOKENS:,}" in run("translate", "--help").stdout


def test_input_that_is_not_text_is_refused():
    result = run("translate", text=b"Hello.\n\x81\x8d\n")
    assert result.exit_code == 1
    assert "the input: line 2 is not UTF-8" in result.stderr


def test_a_lone_carriage_return_adds_no_line():
    plain = run("translate", text="It is cold.\nHello.\n").stdout
    assert run("translate", text=b"It is\rcold.\nHello.\n").stdout == plain != ""


def test_the_encoding_of_the_input_can_be_named():
    result = run("translate", "--encoding", "cp1251", text="Hello, Я.\n".encode("cp1251"))
    assert "does not know Я" in result.stderr


def test_tidied_and_foreign_lines_get_notes_and_the_librarys_translations(tmp_path):
    checkpoint = replace(load_checkpoint(), about={"languages": {"source": "en", "target": "it"}})
    save_checkpoint(checkpoint, tmp_path)
    lines = ["It is cold.", "IT IS COLD!!", "Le chat est noir."]
    result = run("translate", "--model", tmp_path, text="\n".join(lines))
    expected = list(map(Translator(checkpoint).translate, lines))
    assert result.stdout.splitlines() == [translation.text for translation in expected]
    assert result.stderr.splitlines() == [
        f"line 2: {expected[1].notes[0]}",
        f"line 3: {expected[2].notes[0]}",
    ]
    assert "read as \u201cIt is cold!\u201d" in result.stderr
    assert "the model reads English" in result.stderr


def test_each_arrival_is_one_search_and_is_answered_before_the_next_read(monkeypatch, capsys):
    arrivals, printed, searched = [b"Hello.\n", b"Go.\n\nI see.\nNo.\nGo", b" on.\n", b""], [], []

    def read1(size):
        printed.append(capsys.readouterr().out.count("\n"))
        return arrivals.pop(0)

    def search(self, sources, beam):
        searched.append(len(sources))
        return sources

    monkeypatch.setattr(BatchTranslator, "translate", search)
    translate_stream(SimpleNamespace(read1=read1), "en-it-luong", 1, None)
    assert (searched, printed) == ([1, 3, 1], [0, 1, 4, 1])


def scripted(monkeypatch, by_beam):
    """Make the search say by_beam[beam] for "Go.", and repeat any other source."""
    tokenizer = load_checkpoint().tokenizer

    def search(self, sources, beam):
        go, said = tokenizer.encode("Go."), tokenizer.encode(by_beam[beam])
        return [said if source == go else source for source in sources]

    monkeypatch.setattr(BatchTranslator, "translate", search)


@pytest.mark.parametrize(
    ("flags", "greedy", "wide", "printed", "note"),
    [
        ([], "Vai vai vai.", "Vai.", "Vai.", "so this is a beam of 5"),
        ([], "", "Vai.", "Vai.", "so this is a beam of 5"),
        ([], "Vai vai vai.", "Va va va.", "Vai vai vai.", "repeats itself"),
        ([], ".", "", ".", "has no words"),
        (["--beam", 1], "Vai vai vai.", "Vai.", "Vai vai vai.", "repeats itself"),
        (["--beam", 5], "Vai.", "Va va va.", "Va va va.", "repeats itself"),
    ],
)
def test_a_broken_line_gets_a_second_try_unless_a_beam_was_chosen(
    monkeypatch, flags, greedy, wide, printed, note
):
    scripted(monkeypatch, {1: greedy, 5: wide})
    result = run("translate", *flags, text="I see.\n\nGo.\nNo, no, no!\n?")
    assert result.stdout.splitlines() == ["I see.", "", printed, "No, no, no!", "?"]
    [said] = result.stderr.splitlines()
    assert said.startswith("line 3: ") and note in said


def test_the_plot_shows_the_second_try(monkeypatch):
    scripted(monkeypatch, {1: "Vai vai vai.", 5: "Vai."})
    plotted = []
    monkeypatch.setattr(Translator, "translate", lambda self, *given: given)
    monkeypatch.setattr("attention_course.translate._plot", lambda found, _: plotted.extend(found))
    run("translate", "--plot", "a.png", text="I see.\nGo.")
    assert plotted == [("I see.", 1), ("Go.", 5)]


def test_the_library_notes_a_loop_and_keeps_the_learners_result():
    looping = load_checkpoint().tokenizer.encode("Vai vai vai.")
    parts = Parts(greedy_decode=lambda *_: (looping, None))
    found = Translator.load(parts=parts).translate("Go.")
    assert found.text == "Vai vai vai."
    assert ["repeats itself" in note for note in found.notes] == [True]
