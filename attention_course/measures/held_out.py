"""These are the scores that a model's description holds, for sentences that it never learnt."""

from typing import Any

from attention_course.measures.bleu import bleu, row_bleu
from attention_course.text.repetition import is_broken
from attention_course.text.split import Translations
from attention_course.text.tidy import tidy
from attention_course.text.tokenizer import Tokenizer
from attention_course.text.typed import bare
from attention_course.torch_model.model import EncoderDecoder
from attention_course.torch_model.search import translate_all

BEAM = 5


def held_out_scores(
    model: EncoderDecoder, tokenizer: Tokenizer, part: Translations
) -> dict[str, Any]:
    """Translate each source as it stands and as if typed, greedily and with a beam."""
    scores: dict[str, Any] = {"sentences": len(part), "search": "greedy", "broken": 0}
    references = list(part.values())
    typed = [tidy(bare(source), tokenizer) for source in part]  # as `translate` reads them
    for form, sources in (("", list(part)), ("typed_", typed)):
        for search, width in (("", 1), (f"_beam_{BEAM}", BEAM)):
            said = translate_all(model, tokenizer, sources, beam=width)
            scores[f"{form}bleu{search}"] = round(bleu(said, references), 1)
            scores[f"{form}row_bleu{search}"] = round(row_bleu(said, references), 1)
            scores["broken"] += sum(map(is_broken, sources, said))
    return scores
