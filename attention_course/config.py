"""The sizes and wiring of a translator, shared by the NumPy and the PyTorch model."""

from dataclasses import dataclass
from typing import Any

from attention_course.errors import CourseError

ARCHITECTURES = ("bahdanau", "luong", "fixed")
SCORES = ("additive", "concat", "general", "dot", "scaled-dot")
FEEDS = ("none", "context", "attentional")
ATTENTIONS = ("global", "local-m", "local-p")
USUAL_FEED = {"bahdanau": "none", "luong": "attentional", "fixed": "context"}


@dataclass(frozen=True)
class ModelConfig:
    """Four independent choices, and the sizes.

    arch:  which state asks. "bahdanau" queries with s_{t-1}, "luong" with s_t.
           "fixed" has no attention, and so no score: every context is the encoder's summary.
    score: how a query and an annotation are compared. "concat" is "additive" by another name.
    feed:  what a step hands to the next, besides its state. Left empty, the arch's usual one.
    attention: where a step may look. A local one reads `window` positions each side of a centre.
    """

    vocabulary_size: int
    arch: str = "luong"
    score: str = "additive"
    feed: str = ""
    embedding_size: int = 256  # also the attentional vector's: the output layer is the embedding
    annotation_size: int = 256  # half for each direction of the encoder
    state_size: int = 256
    attention_size: int = 128
    dropout: float = 0.0
    attention: str = "global"
    window: int = 5

    def __post_init__(self) -> None:
        if not self.feed:
            object.__setattr__(self, "feed", USUAL_FEED.get(self.arch, "none"))
        menus = {"arch": ARCHITECTURES, "score": SCORES, "feed": FEEDS, "attention": ATTENTIONS}
        for field, choices in menus.items():
            if (value := getattr(self, field)) not in choices:
                raise CourseError(f"Unknown {field} {value!r}: choose from {', '.join(choices)}.")
        if not self.attends and self.score != ModelConfig.score:
            raise CourseError(f"A fixed-vector model has no attention, so no {self.score} score.")
        if not self.attends and self.local:
            raise CourseError(f"A fixed-vector model has no attention, so no {self.attention}.")
        if not isinstance(self.window, int) or self.window < 1:
            raise CourseError(f"window must be a whole number, at least 1, not {self.window!r}.")
        if self.annotation_size % 2:
            raise CourseError(
                f"annotation_size must be even, half for each direction: {self.annotation_size}."
            )
        if self.score.endswith("dot") and self.state_size != self.annotation_size:
            raise CourseError(
                f"A {self.score} score needs a state and annotations of one size, "
                f"not {self.state_size} and {self.annotation_size}."
            )

    @property
    def attends(self) -> bool:
        return self.arch != "fixed"

    @property
    def local(self) -> bool:
        return self.attention != "global"

    @property
    def additive(self) -> bool:
        return self.attends and self.score in ("additive", "concat")

    @property
    def cell_input_size(self) -> int:
        """The length of what the decoder's GRU takes in at each step."""
        fed = {"none": 0, "context": self.annotation_size, "attentional": self.embedding_size}
        fresh_context = self.annotation_size if self.arch == "bahdanau" else 0
        return self.embedding_size + fed[self.feed] + fresh_context


def sizes(size: int) -> dict[str, Any]:
    """The `ModelConfig` fields of a model whose vectors all have `size` entries."""
    vectors = dict.fromkeys(("embedding_size", "annotation_size", "state_size"), size)
    return vectors | {"attention_size": size // 2}
