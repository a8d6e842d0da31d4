"""The numbers behind the weights to drag, and behind a spread over sentences."""

import numpy as np
import pytest
import torch

from attention_course import views
from attention_course.views.drag import LEVELS, dragged
from tests.views.samples import SOURCE, TARGET, WEIGHTS, copying
from tests.views.test_pictures import require_legible, svg_texts


def test_the_other_weights_keep_their_proportions():
    rows = dragged(np.array([0.6, 0.3, 0.1]), 0)
    np.testing.assert_allclose(rows[:, 0], LEVELS)
    np.testing.assert_allclose(rows[4], [0.2, 0.6, 0.2])
    np.testing.assert_allclose(dragged(np.array([0, 1.0, 0]), 1)[10], [0.25, 0.5, 0.25])
    assert (dragged(np.ones(1), 0) == 1).all()


def test_the_still_picture_says_what_each_token_would_bring():
    texts = svg_texts(views.show_drag(WEIGHTS, SOURCE, TARGET, copying, list("wxyz"), step=1))
    assert {"weights at step 2", "With its own weights: y  0.82"} <= set(texts)
    assert [text for text in texts if "1.00" in text] == [f"{name}  1.00" for name in "wxyz"]


def test_torch_weights_get_torch_rows():
    view = views.show_drag(torch.tensor(WEIGHTS), SOURCE, TARGET, lambda r, t: r.clone(), SOURCE)
    assert view.data["shares"][2, 0].tolist() == [0.7, 0.25, 0.05, 0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"step": 3}, "from 0 to 2"),
        ({"weights": WEIGHTS.T}, "Transposing"),
        ({"vocabulary": ["a"]}, "a vocabulary of 1"),
        ({"predict": lambda rows, t: rows - 1}, "logits"),
        ({"predict": lambda rows, t: None}, "`return`"),
        ({"weights": np.eye(40), "source": range(40), "target": range(40)}, "1,000 cells"),
    ],
)
def test_what_cannot_be_dragged_is_named(change, cause):
    given = {"weights": WEIGHTS, "source": SOURCE, "target": TARGET, "predict": copying}
    with pytest.raises(ValueError, match=cause):
        views.show_drag(**given | {"vocabulary": SOURCE} | change)


def test_a_spread_gives_medians_and_quartiles_and_hides_no_dot():
    view = views.show_spread(
        {"wide": [-2, 0, 1, 2, 9], "one": torch.tensor([0.5])}, "size", (0, 12)
    )
    assert {"1.00 (0.00 to 2.00)", "0.50 (0.50 to 0.50)", "size"} <= set(svg_texts(view))
    assert "wide: 1.00 (0.00 to 2.00)" in repr(view)
    low, high = view.draw().axes[0].child_axes[0].get_xlim()
    assert low < -2 and high >= 12
    require_legible(view)


@pytest.mark.parametrize(
    ("samples", "limits", "cause"),
    [
        ([1, 2], (0, 1), "must name"),
        ({"a": []}, (0, 1), "one or more numbers"),
        ({"a": [np.nan]}, (0, 1), "NaN"),
        ({"a": [1]}, 1, "two ends"),
    ],
)
def test_what_has_no_spread_is_named(samples, limits, cause):
    with pytest.raises(ValueError, match=cause):
        views.show_spread(samples, "size", limits)
