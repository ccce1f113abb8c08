"""The dashboard under Voila, worked as a user would."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Tab
from playwright.sync_api import expect

import mimlviz


@pytest.fixture(scope="module")
def opened(open_notebook):
    with open_notebook("dashboard") as tab:
        yield tab


@pytest.fixture
def tab(opened):
    """One tab serves all these tests; a link puts it back on a known page."""
    opened.evaluate("location.hash = 'page=diary-2&colouring=0&v=1'")
    opened.wait_for_url(re.compile("view=Explore.*diary-2&method"))
    yield opened.settle()
    expect(opened.locator(".mv-error")).to_have_count(0)
    assert opened.errors == []


@pytest.fixture(scope="module")
def twin():
    """The same view with no browser, for the numbers to expect."""
    return mimlviz.explore()


def scores_of(twin, **settings):
    twin.settings = dict.fromkeys(twin.settings) | settings
    twin.page = "diary-2"
    return pytest.approx([suggestion.score for suggestion in twin.tagger.suggest(twin.page, top=10)])


def test_it_fits_the_screen_and_no_request_leaves_the_page(tab, server):
    for panel in (".mv-page", ".mv-valleys", ".mv-medoids", ".mv-scores"):
        expect(tab.locator(panel)).to_be_in_viewport(ratio=1)
    assert tab.evaluate(
        "[...document.querySelectorAll('html, .mv-app')].every(e => e.scrollHeight <= e.clientHeight)"
    )
    assert [url for url in tab.requests if not url.startswith((server.url, "blob:", "data:"))] == []


def test_the_sliders_recut_the_page_and_the_latest_setting_wins(tab, twin):
    before = tab.trace(".mv-curve", "similarity")["y"]
    tab.slide(".mv-window", 3)
    tab.slide(".mv-cutoff", 8)
    tab.slide(".mv-gamma", 2)
    expected = scores_of(twin, window=6, cutoff=-0.2, gamma=1.0)
    tab.until(lambda: tab.trace(".mv-bars", "scores")["x"], lambda scores: scores == expected)
    assert tab.trace(".mv-curve", "similarity")["y"] != before
    expect(tab.locator(".mv-section")).to_have_count(len(twin.tagger.suggest(twin.page)[0].evidence))


def test_numbers_are_dimmed_until_a_refit_is_done(tab):
    tab.evaluate(
        """() => new MutationObserver(() => {
            window.sawStale ||= !!document.querySelector('.mv-busy .mv-scores.mv-stale .mv-veil p');
        }).observe(document.body, {subtree: true, childList: true, attributes: true})"""
    )
    tab.slide(".mv-n-terms", -2)
    tab.wait_for_function("window.sawStale")
    expect(tab.settle().locator(".mv-stale")).to_have_count(0)


def test_pointing_at_the_curve_and_clicking_the_text(tab):
    tab.point_at(".mv-curve", 5, 0.02)
    expect(tab.locator(".mv-equations")).to_contain_text("sim(5)")
    expect(tab.locator(".mv-sentence.mv-before")).to_have_count(3)
    expect(tab.locator(".mv-sentence").nth(5)).to_have_class(re.compile("mv-after"))
    tab.locator(".mv-section").nth(1).click()
    assert tab.trace(".mv-curve", "selected section")["x"] == tab.trace(".mv-curve", "sections")["x"][1:2]
    tab.locator(".mv-curve .mv-canvas").press("ArrowRight")
    expect(tab.locator(".mv-sentence.mv-before").first).to_be_visible()


def test_clicking_a_bar_a_medoid_a_cell_and_a_point(tab, twin, sample):
    scores_of(twin)
    third = twin.tagger.suggest(twin.page)[2]
    tab.point_at(".mv-bars", third.score / 2, 2, click=True)
    expect(tab.locator(".mv-why")).to_contain_text(third.tag)
    expect(tab.locator(".mv-share").first).to_contain_text(third.tag)
    tab.locator(".mv-neighbour").nth(1).click()
    tab.trace(".mv-grid", "grid")
    tab.point_at(".mv-grid", 2, 1, click=True)
    expect(tab.locator(".mv-passage .mv-badge")).to_have_text(["1", "B2"])
    tab.press_button("Back to map")
    expect(tab.locator(".mv-map")).to_be_visible()
    bags = tab.settle().trace(".mv-map", "bags")
    row = bags["x"].index(min(bags["x"]))
    tab.point_at(".mv-map", bags["x"][row], bags["y"][row], click=True)
    expect(tab.locator(".mv-title h2")).to_have_text(sample.pages[row].title)
    tab.mouse.wheel(0, -400)
    tab.press_button("Whole map")


def test_searching_and_pasting(tab, sample):
    title = sample.pages[77].title
    tab.get_by_placeholder("Search pages").press_sequentially(title)
    tab.keyboard.press("Enter")
    expect(tab.locator(".mv-title h2")).to_have_text(title)
    tab.get_by_placeholder("Find a tag").fill("mus")
    tab.get_by_role("option", name=re.compile("^music")).click()
    expect(tab.locator(".mv-why")).to_contain_text("music")
    tab.press_button("Paste text")
    text = "The <b>dog</b> and the cat saw the vet. <img src=x onerror=alert(1)> The puppy chewed its lead."
    tab.locator(".mv-paste textarea").fill(text)
    expect(tab.locator(".mv-text")).to_contain_text(text)
    expect(tab.locator(".mv-why")).to_contain_text("pets")
    expect(tab.locator(".mv-about")).to_contain_text("new text")


def test_tuning_sweeping_and_exporting(tab):
    tab.press_button("Tune")
    tab.press_button("Pin these settings")
    tab.slide(".mv-n-terms", -6)
    expect(tab.locator(".mv-verdicts .mv-verdict")).to_contain_text("Worse.")
    tab.locator(".mv-sweep-y select").select_option(label="depth rule")
    tab.locator(".mv-sweep-bar .mv-primary").click()
    expect(tab.locator(".mv-sweep-note")).to_contain_text("16 of 16 tried")
    tab.point_at(".mv-sweep", 1, 1, click=True)
    expect(tab.locator(".mv-comparison")).to_contain_text("depth rule peaks, terms 30, γ 0.05")
    tab.press_button("Does the cutting matter?")
    expect(tab.locator(".mv-finding")).to_contain_text("For mimlsvm")
    tab.press_button("Export")
    with tab.expect_download() as saved:
        tab.press_button("Save settings.json")
    assert json.loads(Path(saved.value.path()).read_text(encoding="utf-8"))["gamma"] == 0.05
    tab.locator(".mv-verdicts .mv-row").first.click()
    expect(tab.locator(".mv-explore")).to_be_visible()


def sort_by_recall(tab):
    table = tab.locator(".mv-tags >> visible=true")
    table.get_by_role("button", name="recall").click()
    recalls = [float(text) for text in table.locator("tbody td:last-child").all_inner_texts()]
    assert recalls == sorted(recalls, reverse=True)
    assert len(set(recalls)) > 1
    worst = table.locator("tbody button").last
    worst.click()
    expect(tab.locator(".mv-mistakes h2 >> visible=true")).to_contain_text(worst.inner_text())


def test_comparing_methods(tab):
    tab.press_button("Compare")
    expect(tab.locator(".mv-ranking .mv-verdict")).to_contain_text("baseline")
    tab.locator(".mv-board").get_by_role("button", name="binary-relevance").click()
    assert len(tab.trace(".mv-reliability", "reliability")["x"]) > 3
    sort_by_recall(tab)
    title = tab.locator(".mv-mistakes .mv-row .mv-link").first.inner_text()
    tab.locator(".mv-mistakes .mv-row").first.click()
    expect(tab.locator(".mv-title h2")).to_have_text(title)
    expect(tab.locator(".mv-method select")).to_have_value("binary-relevance")


def test_the_report_works_from_a_file_with_no_network(browser, sample, tmp_path):
    nasty = "</script><img src=x onerror=alert(1)>"
    pages = [
        {"title": nasty, "text": p.text + nasty, "tags": [f"<i>{t}" for t in p.tags]} for p in sample.pages
    ]
    data, report = tmp_path / "pages.jsonl", tmp_path / "report.html"
    data.write_text("\n".join(map(json.dumps, pages)), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "mimlviz", "report", data, "-o", report], check=True)
    with Tab(browser, report.as_uri(), ready=".mv-bars .barlayer", offline=True) as tab:
        tab.locator(".mv-board >> visible=true").get_by_role("button", name="ml-knn").click()
        expect(tab.locator(".mv-per-tag h2 >> visible=true")).to_contain_text("ml-knn")
        sort_by_recall(tab)
        tab.point_at(".mv-curve", 4, 0.02)
        expect(tab.locator(".mv-equations >> visible=true").first).to_contain_text("sim(4)")
        why = tab.locator(".mv-why >> visible=true").first
        top = why.inner_text()
        tab.point_at(".mv-bars", 0, 3, click=True)
        expect(why).not_to_have_text(top, use_inner_text=True)
        expect(tab.locator(".mv-bars .ytick").first).to_contain_text("<i>")
        assert (tab.requests, tab.errors, tab.locator("img").count()) == ([report.as_uri()], [], 0)
