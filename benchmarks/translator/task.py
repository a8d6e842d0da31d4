"""One measurement of one side, as it is handed to that side's process.

Both environments import this module, so it needs no more than JoeyNMT's has.
"""

import hashlib
import json
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from attention_course.files import write_atomically
from attention_course.measures.bleu import bleu

Result = dict[str, Any]
SUBWORDS, DEV = "subwords.model", "dev.json"
COMPARED_TARGETS = slice(None, None, 50)


@dataclass(frozen=True)
class Task:
    kind: str  # "speed", "race", "decode" or "flops"
    data: str  # the folder that `data.prepare` filled
    folder: str  # for this side's model; "decode" finds there what "race" trained
    output: str
    settings: dict[str, Any]  # this side's own description of the model and its training
    seconds: float = 0.0  # of training
    warm_up: float = 0.0
    goal: float = 0.0  # dev BLEU
    checks: int = 0
    beam: int = 1
    batch_sizes: Sequence[int] = ()  # each is tried in decoding, and the fastest counts

    @classmethod
    def from_command_line(cls) -> "Task":
        return cls(**json.loads(Path(sys.argv[1]).read_bytes()))

    def dev(self) -> dict[str, list[str]]:
        return dict(json.loads(Path(self.data, DEV).read_bytes()))

    def score(self, translations: Sequence[str]) -> float:
        return bleu(translations, list(self.dev().values()))

    def write(self, result: Result) -> None:
        write_json(Path(self.output), result)

    def time_decoding(self, translate: Callable[[int], Sequence[str]]) -> Result:
        """From plain text to plain text. `translate` takes a batch size."""
        runs = []
        for size in self.batch_sizes:
            began = time.perf_counter()
            translations = translate(size)
            runs.append((len(translations) / (time.perf_counter() - began), size))
        speed, size = max(runs)
        return {
            "sentences_per_second": speed,
            "batch_size": size,
            "runs": runs,
            "bleu": self.score(translations),
            "words": sum(len(text.split()) for text in translations),
        }


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(value, indent=1).encode())


def digest(sentences: Iterable[Sequence[str]]) -> str:
    """Of sentences in subwords, to show that both sides cut them alike."""
    return hashlib.sha256("\n".join(map(" ".join, sentences)).encode()).hexdigest()
