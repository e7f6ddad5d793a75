"""Neo4j Browser, as the local server serves it, in Chromium."""

import re
import shutil
from importlib.resources import files
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from graphstore.server.local import LocalServer

STYLE = (files("cypher") / "browser" / "style.grass").read_text()
COLORS = dict(re.findall(r"node\.(\w+) \{ color: (#\w+)", STYLE))
DRAWN = {
    "runs": {"City", "Run"},
    "access": {"CBG", "Feature", "POI", "Category"},
    "colocation": {"User", "POI"},
    "communities": {"Community", "User", "POI"},
    "lifestyles": {"Behavior"},
    "gaps": {"Effect"},
    "crane": {"Feature", "CBG", "POI"},
}
WAIT_MS = 120_000


@pytest.fixture(scope="module")
def requested():
    return []


@pytest.fixture(scope="module")
def page(studied, home, requested):
    """The Browser, just connected. The studied city is the one with the latest run."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    studied.city.write("Tract", "latest", studied.truth.tracts["id"][:1], [1.0])
    address = LocalServer(home).start()
    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.set_default_timeout(WAIT_MS)
        page.context.on("request", lambda request: requested.append(request))
        # Were the page's own policy to let one through, the test would fail, and still nothing would leave.
        page.context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        page.goto(address.browser_url)
        page.get_by_test_id("password").fill(address.password)
        page.get_by_test_id("connect").click()
        for reply in studied.city.name, "node.User":
            expect(page.get_by_test_id("stream")).to_contain_text(reply)
        yield page


def test_the_guide_opens_on_connecting(page):
    expect(page.locator(".urbangraph pre.runnable")).to_have_count(len(DRAWN))


@pytest.mark.parametrize("example", DRAWN)
def test_a_click_on_an_example_draws_it_in_our_colours_with_captions(page, example, tmp_path):
    frames = page.get_by_test_id("frame")
    before = frames.count()
    page.locator(f"pre#{example}").click()
    expect(frames).to_have_count(before + 1)
    nodes = frames.first.locator("g.node")
    expect(nodes.first).to_be_visible()
    page.screenshot(path=tmp_path / f"{example}.png")
    colors = nodes.locator("circle.b-outline").evaluate_all("all => all.map(circle => circle.getAttribute('fill'))")
    assert set(colors) == {COLORS[label] for label in DRAWN[example]}
    assert all(caption.strip() for caption in nodes.all_text_contents())


def test_no_request_gets_past_the_pages_policy_to_an_outside_host(page, requested):
    allowed = [request.url for request in requested if request.failure != "csp" and request.url.startswith("http")]
    assert {urlsplit(url).hostname for url in allowed} == {"127.0.0.1"}
    assert any(url.endswith("guide.html") for url in allowed)
