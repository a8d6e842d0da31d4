"""This is what `attention-course translate` does. It runs in NumPy, so it starts at once."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from attention_course.checkpoint import Checkpoint, load_checkpoint
from attention_course.errors import CourseError
from attention_course.fast_decoding.translator import BATCH_ROWS, BatchTranslator
from attention_course.numpy_model.translator import Translation, Translator, source_tokens
from attention_course.text.repetition import breakage
from attention_course.text.stream import waiting_lines
from attention_course.text.tidy import remarks, tidy

MOST_PLOTTED = 6
SECOND_TRY = 5  # the beam for a sentence that greedy decoding breaks
PLOT_SUFFIXES = (".html", ".png", ".svg", ".pdf")
GROUP_ROWS = 16 * BATCH_ROWS  # lines times the beam: so many are sorted by length together


@dataclass
class _Line:
    number: int
    text: str
    read: str  # after tidying
    source: list[int]  # empty if the line is blank
    notes: list[str]
    translation: str = ""
    beam: int = 1  # that found the translation


def translate_stream(
    stream: BufferedIOBase,
    model: str,
    beam: int | None,
    plot: Path | None,
    encoding: str | None = None,
) -> None:
    """Print one line for each line read, a blank one for a blank one.

    With no `beam`, decoding is greedy, and what that breaks gets a second try.
    """
    if plot and plot.suffix.lower() not in PLOT_SUFFIXES:
        raise CourseError(f"--plot {plot}: the name must end in {' or '.join(PLOT_SUFFIXES)}.")
    checkpoint = load_checkpoint(model)
    translator = BatchTranslator(checkpoint)
    plotted: list[_Line] = []
    count, most = 0, max(GROUP_ROWS // (beam or 1), 1)

    def search(lines: list[_Line], width: int) -> list[str]:
        targets = translator.translate([line.source for line in lines], width)
        return list(map(checkpoint.tokenizer.decode, targets))

    for group in _groups(_read(stream, encoding), checkpoint, most):
        sentences = [line for line in group if line.source]
        _translate(sentences, search, beam)
        for line in group:
            for note in line.notes:
                sys.stdout.flush()
                print(f"line {line.number}: {note}", file=sys.stderr)
            print(line.translation)
        sys.stdout.flush()
        count += len(sentences)
        plotted += sentences[: MOST_PLOTTED - len(plotted)]
    if plot:
        taught = Translator(checkpoint)
        _plot([taught.translate(line.text, line.beam) for line in plotted], plot)
        if count > MOST_PLOTTED:
            print(f"{plot} shows the first {MOST_PLOTTED} of {count} sentences.", file=sys.stderr)


def _translate(
    lines: list[_Line], search: Callable[[list[_Line], int], list[str]], beam: int | None
) -> None:
    """Give each line its translation, and a note if that is broken or came at the second try."""
    for line, translation in zip(lines, search(lines, beam or 1), strict=True):
        line.translation, line.beam = translation, beam or 1
    broken = [line for line in lines if breakage(line.read, line.translation)]
    if broken and beam is None:
        for line, translation in zip(broken, search(broken, SECOND_TRY), strict=True):
            if not breakage(line.read, translation):
                line.translation, line.beam = translation, SECOND_TRY
                line.notes.append(f"greedy decoding broke down, so this is a beam of {SECOND_TRY}")
    for line in broken:
        line.notes += breakage(line.read, line.translation)


def _read(stream: BufferedIOBase, encoding: str | None) -> Iterator[list[str]]:
    try:
        yield from waiting_lines(stream, encoding)
    except ValueError as error:
        raise CourseError(f"Cannot read the input: {error}.") from error


def _groups(
    arrivals: Iterator[list[str]], checkpoint: Checkpoint, most: int
) -> Iterator[list[_Line]]:
    """Yield what has arrived, `most` lines at a time, up to any line that is refused."""
    tokenizer, number = checkpoint.tokenizer, 0
    for arrived in arrivals:
        for first in range(0, len(arrived), most):
            group: list[_Line] = []
            for text in arrived[first : first + most]:
                number += 1
                read = tidy(text, tokenizer)
                try:
                    source = source_tokens(read, tokenizer) if read else []
                except CourseError as error:
                    yield group
                    raise CourseError(f"Line {number}: {error}") from error
                notes = remarks(text, read, tokenizer, checkpoint.source_language)
                group.append(_Line(number, text, read, source, notes))
            yield group


def _plot(translations: list[Translation], path: Path) -> None:
    from attention_course.views import show_translations  # matplotlib is slow to import

    if not translations:
        raise CourseError("There is nothing to plot: the input held no sentence.")
    try:
        show_translations(*translations).save(path)
    except OSError as error:
        raise CourseError(f"Cannot write {path}: {error.strerror}.") from error
