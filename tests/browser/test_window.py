"""The window of local attention, as a stand-alone page."""

import pytest

from attention_course import views
from tests.browser.lab import expect
from tests.browser.looks import point_at
from tests.views.samples import SOURCE, TARGET

pytestmark = pytest.mark.browser

WEIGHTS = [[0.5, 0.125, 0, 0], [0, 0.004, 0.4, 0.1], [0, 0, 0.05, 0.45]]
CENTRES = [0.25, 2.5, 3.5]


@pytest.fixture
def show(offline_window, tmp_path):
    def show(gaussian):
        views.show_window(WEIGHTS, SOURCE, TARGET, CENTRES, 1, gaussian).save(tmp_path / "a.html")
        offline_window.page.emulate_media(reduced_motion="reduce")
        offline_window.page.goto((tmp_path / "a.html").as_uri())
        return offline_window.page.locator(".attention-view")

    yield show
    offline_window.require_no_problems()


def middle(part):
    box = part.bounding_box()
    return box["x"] + box["width"] / 2


def test_the_window_and_the_gaussian_move_with_the_step(show):
    view = show(gaussian=True)
    expect(view.locator("img")).to_be_hidden()
    expect(view.locator("text.on")).to_have_text(["Are", "you"])
    view.get_by_role("application").press("ArrowRight")
    expect(view.locator("text.on")).to_have_text(["you", "free", "tomorrow"])
    expect(view.locator(".status")).to_have_text(
        "Writing “libero”: centre 2.5, 3 of 4 positions scored, weights sum to 0.50"
    )
    free, tomorrow = (middle(view.get_by_text(word, exact=True)) for word in SOURCE[2:])
    assert middle(view.locator("path.window")) == pytest.approx(free, abs=1)
    assert middle(view.locator(".centre")) == pytest.approx((free + tomorrow) / 2, abs=1)
    peak = view.locator(".gaussian").evaluate(
        """curve => {
            const points = curve.getAttribute("d").slice(1).split(" L").map(p => p.split(","));
            const [x, y] = points.reduce((a, b) => (+a[1] < +b[1] ? a : b));
            return new DOMPoint(+x, +y).matrixTransform(curve.getScreenCTM()).x;
        }"""
    )
    assert peak == pytest.approx((free + tomorrow) / 2, abs=2)

    point_at(view.get_by_text("free", exact=True))
    expect(view.locator(".status")).to_have_text(
        "“free”, position 2: softmax 0.66 \u00d7 Gaussian 0.61 = weight 0.4000"
    )
    point_at(view.get_by_text("Are", exact=True))
    expect(view.locator(".status")).to_contain_text("outside the window")


def test_local_m_has_no_gaussian(show):
    view = show(gaussian=False)
    view.locator(".sentence span").last.click()
    expect(view.locator(".counter")).to_have_text("step 3 of 3")
    expect(view.locator("rect.solid")).to_have_count(2)
    expect(view.locator(".dashed")).to_have_count(0)
    assert not view.locator(".gaussian").get_attribute("d")
