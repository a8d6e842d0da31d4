"""A small model sometimes says nothing, or says the same words over and over."""

import re

_WORD = re.compile(r"\w+")
# One to six words three times running, two to six words twice running, or a stuttering word.
_LOOP = re.compile(r"\b((?:\w+ ){1,6})\1\1|\b((?:\w+ ){2,6})\2|([^\W\d]{2,6})\3\3")


def is_broken(source: str, translation: str) -> bool:
    """Say whether a translation is empty, or repeats itself where its source does not."""
    return not _WORD.search(translation) or (_loops(translation) and not _loops(source))


def breakage(source: str, translation: str) -> list[str]:
    """Return a note if the translation is broken. A source with no word may have none."""
    if not (is_broken(source, translation) and _WORD.search(source)):
        return []
    fault = "repeats itself" if _WORD.search(translation) else "has no words"
    return [f"the translation {fault}: try a wider beam or a shorter sentence"]


def _loops(text: str) -> bool:
    return bool(_LOOP.search(" ".join(_WORD.findall(text.lower())) + " "))
