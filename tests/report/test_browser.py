"""The page and the handouts in headless Chromium, opened from local files."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from cdm_cli.models.contract import Slips
from tests.report.made_up import ITEMS, MARKUP, NAMES, SKILLS, handout_of, large_class, page_of, small_class

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PRINT = "window.print = () => dispatchEvent(new Event('beforeprint')); null"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("needs Chromium or Chrome on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *QUIET])


@pytest.fixture
def show(browser, tmp_path):
    """Opens HTML. Any error, dialog or request for something else fails the test."""
    tab, faults, path = browser.new_page(offline=True), [], tmp_path / "page.html"
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, faults.append)
    tab.on("request", lambda sent: sent.url.startswith((path.as_uri(), "data:")) or faults.append(sent.url))

    def show(html, width=1280):
        path.write_text(html, "utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(path.as_uri())
        return tab

    yield show
    tab.close()
    assert faults == []


@pytest.fixture(scope="module")
def html():
    return page_of(small_class())


def rows(tab):
    return tab.locator("#heat-map tbody th").all_text_contents()


def sheets(tab, paper="A4"):
    return len(re.findall(rb"/Type\s*/Page\b", tab.pdf(format=paper)))


def test_names_stay_text_and_pictures_load(show, html):
    tab = show(html)
    assert rows(tab) == list(NAMES)
    assert tab.locator("#heat-map .skill-name").all_text_contents() == list(SKILLS)
    assert tab.locator("#item-table tbody th").all_text_contents() == list(ITEMS)
    tab.locator("#heat-map").get_by_text(MARKUP).click()
    assert tab.locator("#card h2").text_content() == MARKUP
    assert tab.locator("u, img[src=x]").count() == 0
    assert tab.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True]


def test_search_ignores_case_and_accents(show, html):
    tab = show(html)
    for typed, found in [("zoe MULLER", NAMES[:1]), ("PUPIL", NAMES[4:]), (".*", ()), ("小明", NAMES[1:2])]:
        tab.fill("#search", typed)
        assert rows(tab) == list(found)
    assert tab.locator("#card h2").text_content() == "王小明"


def test_sorting_never_ranks_no_evidence_as_weak(show, html):
    tab = show(html)
    for order in ([2, 0, 5, 1, 3, 4], [1, 5, 0, 2, 3, 4]):
        tab.locator("#heat-map").get_by_role("button", name=SKILLS[2]).click()
        assert rows(tab) == [NAMES[each] for each in order]
    tab.locator("#heat-map").get_by_role("button", name="Examinee").click()
    assert rows(tab).index("pupil 9") < rows(tab).index("pupil 10")
    tab.locator("#item-table").get_by_role("button", name="Marks won").click()
    assert tab.locator("#item-table tbody th").all_text_contents() == ["Q2", "Q3", ITEMS[3], "Q1"]


def test_who_needs_help_follows_the_line(show, html):
    tab = show(html)

    def lists(skill):
        people = tab.locator(f"#help [data-skill='{skill}'] .people").all()
        return [each.locator("*").all_text_contents() for each in people]

    assert lists(1) == [["Clearly (2)", MARKUP, "pupil 10"], ["Possibly (1)", NAMES[0]]]
    tab.select_option("#line", "30")
    assert lists(2) == [["Clearly (1)", MARKUP], ["Possibly (1)", NAMES[0]], ["Weak spot (1)", NAMES[0]]]


def test_paging_and_an_exact_match_among_many(show):
    tab = show(page_of(large_class(45, 3, 3, examinees=tuple(map(str, range(45, 0, -1))))))
    tab.click("#next")
    tab.click("#next")
    assert rows(tab) == list("54321")
    tab.fill("#search", "4")
    assert rows(tab)[:2] == ["4", "45"]
    tab.click("#after")
    assert tab.locator("#card h2").text_content() == "45"


def test_the_page_and_the_handout_draw_the_same_card(show):
    results = small_class()
    slips = Slips(*np.random.default_rng(0).random((3, results.exam.n_answers)))
    look = """(card) => {
      card.style.width = '900px';
      return [card.innerText, ...[...card.querySelectorAll('.track i, polygon')].map((part) => {
        const box = part.getBoundingClientRect(), around = part.parentElement.getBoundingClientRect();
        const centre = box.left + box.width / 2 - around.left;
        return [centre, box.width].map((length) => Math.round(100 * length / around.width));
      })];
    }"""
    tab, on_page = show(page_of(results, slips)), {}
    for position in (0, 3, 4):
        tab.fill("#search", NAMES[position])
        on_page[position] = tab.locator("#card .card").evaluate(look)
    bar, likely_range, average = on_page[0][1:4]  # each is a centre and a width, in percent
    assert (bar, likely_range, average[0]) == ([35, 70], [70, 20], 52)
    for position, expected in on_page.items():
        assert show(handout_of(results, position, slips)).locator(".card").evaluate(look) == expected


def test_a_phone_needs_no_sideways_scrolling(show, html):
    assert (
        show(html, width=360).locator("#class .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    )
    for each in (html, handout_of(small_class(), 2)):
        assert show(each, width=360).evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("n_skills", [4, 7, 8, 12, 40])
def test_a_crowded_handout_prints_on_one_sheet(show, n_skills):
    def long_names(count):
        return tuple(f"{number} {'a name that goes on and on ' * 6}" for number in range(count))

    names = {"examinees": long_names(6), "items": long_names(40), "skills": long_names(n_skills)}
    results = replace(large_class(6, 40, n_skills, **names), converged=False, estimate_meaning="word " * 35)
    stands_out = np.resize([1.0, 0, 0, 0], (6, n_skills))
    results.proficiency.update(p_strength=stands_out, p_weakness=np.roll(stands_out, 1))
    tab = show(handout_of(results, 0, Slips(*np.ones((3, results.exam.n_answers)))))
    assert sheets(tab, "A4") == sheets(tab, "Letter") == 1


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext on PATH")
@pytest.mark.parametrize("n_skills", [6, 11, 24])
def test_paper_has_room_for_the_heat_maps_last_column(show, n_skills):
    skills = tuple(f"Logarithms and exponentials {number}" for number in range(n_skills))
    results = large_class(6, 24, n_skills, skills=skills)
    results.proficiency["estimate"][:, -1] = 0.97
    pdf = show(page_of(results)).pdf(format="A4")
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()
    assert text.split().count("97") == 6


def test_printing_handouts_prints_nothing_else(show, html):
    tab = show(html)
    tab.evaluate(PRINT)
    tab.click("#print-one")
    tab.emulate_media(media="print")
    printed = tab.inner_text("body")
    assert [name for name in NAMES if name in printed] == [NAMES[0]]
    tab.emulate_media(media="null")
    tab.click("#print-all")
    assert sheets(tab) == len(NAMES)
