"""The report of a city with every study, as Chromium shows it."""

import base64
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

import analytics
from analytics.figures.catalog import drawings
from analytics.report.studies import STUDIES
from tests.figures.studied import MARKUP

PHONE, A4_TEXT = {"width": 360, "height": 740}, {"width": 672, "height": 1000}


@pytest.fixture(scope="module")
def file(studied, tmp_path_factory):
    return analytics.write_report(studied.city, tmp_path_factory.mktemp("report") / "report.html", title=MARKUP)


@pytest.fixture(scope="module")
def opened(file):
    with sync_playwright() as playwright:
        browser, requests = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        page = browser.new_page(viewport=PHONE)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: requests.append(message.text))
        page.goto(file.as_uri())
        yield page, requests
        browser.close()


@pytest.fixture
def page(opened):
    opened[0].emulate_media(media="screen")
    opened[0].set_viewport_size(PHONE)
    return opened[0]


def test_the_file_is_all_that_is_fetched_and_every_image_decodes(opened, file):
    page, requests = opened
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
    widths = page.evaluate("[...document.images].map(image => image.alt && image.naturalWidth)")
    assert len(widths) > 40
    assert min(widths) > 300


def test_it_holds_every_figure_but_those_of_individuals(page):
    shown = page.evaluate("[...document.querySelectorAll('[data-figure]')].map(each => each.dataset.figure)")
    known = {f"{analysis}.{name}" for analysis in STUDIES for name in drawings(analysis)}
    assert known - set(shown) == {"communities.network", "communities.homes"}


def test_it_opens_with_the_findings_and_ends_with_ledgers_parameters_and_limits(page, studied):
    first, last = (page.locator("main > section").nth(end).inner_text() for end in (0, -1))
    affinity = studied.communities.affinity.iloc[0]
    assert f"share a community {affinity['affinity']:.0%} of the time" in first
    assert f"in {(studied.gaps.effects['q'] < 0.05).sum()} of the {studied.gaps.effects['q'].count()}" in first
    excess = 100 * studied.communities.affinity.query("network == 'all'").eval("affinity - shuffled")
    assert f"exceeds chance by {excess.min():.0f} to {excess.max():.0f} percentage points" in first
    assert first.count("sampled residents, shows") == 1, "only the gaps from individuals' visits rest on a sample"
    assert f"{len(studied.truth.visits):,}" in last
    assert "method: deepwalk, metis, lda" in last
    assert all(study.limit in last for study in STUDIES.values())


def test_markup_in_names_stays_text(page):
    assert page.title() == page.locator("h1").inner_text() == MARKUP
    assert page.locator("td", has_text=MARKUP).count() > 0
    assert page.locator("img[onerror], script").count() == 0


def test_it_names_no_person_and_no_home(file, studied):
    html = file.read_text()
    drawn = [base64.b64decode(image).decode() for image in re.findall(r"svg\+xml;base64,([^\"]+)", html)]
    words = set(re.findall(r"\w+", re.sub(r"base64,[^\"]+", "", " ".join([html, *drawn]))))
    assert "Quintile" in words
    assert words.isdisjoint({*studied.truth.people["user"], *studied.city.locations().query("private").index})


def test_on_a_phone_nothing_overflows_and_figures_keep_their_size(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate("Math.min(...[...document.images].map(image => image.width))") >= 320


def test_in_print_tables_are_unfolded_and_fit_the_paper(page):
    page.emulate_media(media="print")
    page.set_viewport_size(A4_TEXT)
    measure = "tables => tables.map(table => [table.checkVisibility(), table.getBoundingClientRect().right])"
    tables = page.locator("table").evaluate_all(measure)
    assert len(tables) > 10
    assert all(visible and 0 < right <= A4_TEXT["width"] for visible, right in tables)
    assert page.pdf(format="A4", page_ranges="1-2").startswith(b"%PDF")
