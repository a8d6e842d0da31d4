"""Reading sentence pairs from a file: tab-separated text, plain or compressed, or a Moses zip."""

import codecs
import csv
import gzip
import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from attention_course.errors import CourseError
from attention_course.text.normalize import normalize
from attention_course.text.split import Pair

_LINE_END = re.compile(r"\r\n|\r|\n")  # str.splitlines would also cut at U+2028 inside a sentence
_MOSES_MEMBER = re.compile(r"(.*\.([a-z_A-Z]+)-([a-z_A-Z]+))\.\2")  # Tatoeba.en-it.en
_COLUMN_NAMES = {
    *("source", "src", "english", "en", "eng", "target", "tgt", "trg", "translation"),
    *("italian", "italiano", "it", "ita", "french", "fr", "fra"),
}


@dataclass(frozen=True)
class ParsedCorpus:
    pairs: list[Pair] = field(repr=False)
    skipped_lines: list[int]  # counted from 1: a header, or a row that lacks one side

    def summary(self) -> str:
        text = f"{len(self.pairs):,} pairs, {len({s for s, _ in self.pairs}):,} distinct sources"
        if self.skipped_lines:
            lines = ", ".join(map(str, self.skipped_lines[:10]))
            more = ", ..." if len(self.skipped_lines) > 10 else ""
            text += f"; skipped {len(self.skipped_lines):,} that are no pair: line {lines}{more}"
        return text


def read_corpus(path: str | Path) -> ParsedCorpus:
    """The normalised pairs of a file, in order. Columns after the second are ignored."""
    rows = read_rows(path, "the corpus")
    pairs: list[Pair] = []
    skipped: list[int] = []
    for number, row in enumerate(rows, start=1):
        source, target = (normalize(cell) for cell in [*row, ""][:2])
        header = not pairs and {source.casefold(), target.casefold()} <= _COLUMN_NAMES
        if source and target and not header:
            pairs.append((source, target))
        elif any(cell.strip() for cell in row):
            skipped.append(number)
    if not pairs:
        raise CourseError(
            f"The corpus {path} holds no sentence pairs. Each line needs a sentence, a tab and "
            "its translation; from a spreadsheet, save as tab-separated text."
        )
    return ParsedCorpus(pairs, skipped)


def read_rows(path: str | Path, what: str) -> list[list[str]]:
    """The cells of each line. `what` names the file in an error."""
    try:
        return _rows(Path(path).read_bytes())
    except (OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or error
        raise CourseError(f"Cannot read {what} {path}: {reason}.") from error


def _rows(content: bytes) -> list[list[str]]:
    if content.startswith(b"PK\x03\x04"):
        return _zipped_rows(content)
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    lines = _lines(content)
    return _unquoted(lines) or [line.split("\t") for line in lines]


def _unquoted(lines: list[str]) -> list[list[str]] | None:
    """The rows, if a spreadsheet added the quotes. None if they belong to the sentences.

    A spreadsheet quotes by a rule, so its file comes out the same when it is written again by that
    rule. The rules are: every cell; the cells that need it; those, and any with a comma (Excel).
    """
    text = "\n".join(lines)
    if '"' not in text:
        return None
    try:
        rows = list(csv.reader(io.StringIO(text + "\n"), delimiter="\t", strict=True))
    except csv.Error:
        return None
    if any("\t" in cell for row in rows for cell in row):
        return None  # a quote that one sentence opens and a later one closes
    rules = ['["\n]', '["\n,]'] + ([".", ""] if len(rows) > 1 else [])
    for rule in map(re.compile, rules):
        written = (
            "\t".join('"' + c.replace('"', '""') + '"' if rule.search(c) else c for c in row)
            for row in rows
        )
        if "\n".join(written) == text:
            return rows
    return None


def _zipped_rows(content: bytes) -> list[list[str]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
        for name in names:
            if (match := _MOSES_MEMBER.fullmatch(name)) and f"{match[1]}.{match[3]}" in names:
                sources = _lines(archive.read(name))
                targets = _lines(archive.read(f"{match[1]}.{match[3]}"))
                if len(sources) != len(targets):
                    raise ValueError(f"its two sides have {len(sources)} and {len(targets)} lines")
                return [list(pair) for pair in zip(sources, targets, strict=True)]
        tables = [
            name
            for name in names
            if PurePosixPath(name).suffix in (".tsv", ".txt") and not name.startswith("_")
        ]
        if len(tables) != 1:
            raise ValueError(
                "a zip must hold one .tsv or .txt file, or two such as X.en-it.en and X.en-it.it"
            )
        return _rows(archive.read(tables[0]))


def _lines(content: bytes) -> list[str]:
    return _LINE_END.split(decode_text(content).removesuffix("\n").removesuffix("\r"))


def decode_text(content: bytes) -> str:
    """UTF-8, UTF-16 with its byte-order mark, or else Windows-1252."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    if b"\0" in content:
        raise ValueError("it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        # UTF-8 with one damaged byte must not turn into Windows-1252 gibberish throughout.
        if content.decode("utf-8", "ignore").isascii():
            return content.decode("cp1252")
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8, though other text in it is") from error
