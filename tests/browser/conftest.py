"""One Chromium and one server on the sample, for all the browser tests."""

import os

import pytest
from harness import PATIENCE, SCREEN, Tab, find_chromium, launch, serving, serving_code
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=PATIENCE)
# One kernel and one page load for all the lessons, with a button for each.
SWITCHED = """
import ipywidgets as w, mimlviz
own, stage = {"distance": ([(1, 1)], [(4, 1)])}, w.VBox()
buttons = [w.Button(description=name) for name in mimlviz.lessons.__all__]
def show(button):
    stage.children = [getattr(mimlviz.lessons, button.description)(*own.get(button.description, ()))]
for button in buttons:
    button.on_click(show)
w.VBox([stage, w.HBox(buttons)])
"""


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        stop = pytest.fail if os.environ.get("MIMLVIZ_NEEDS_BROWSER") else pytest.skip
        stop("browser tests need Chromium on PATH, or its path in the CHROMIUM variable")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def server(browser):
    with serving() as process:
        yield process


@pytest.fixture(scope="package")
def open_notebook(browser, server):
    """`with open_notebook("lesson_2_valleys", "window=4&v=1") as tab:`"""

    def open_(name, link="", **options):
        return Tab(
            browser, f"{server.url}/voila/render/{name}.ipynb{'#' if link else ''}{link}", **options
        ).settle()

    return open_


@pytest.fixture(scope="package")
def lesson(browser, tmp_path_factory):
    with (
        serving_code(tmp_path_factory.mktemp("lessons"), SWITCHED) as server,
        Tab(browser, server.url, ready=".jupyter-button", has_touch=True) as tab,
    ):
        tab.evaluate(
            "() => { history.replaceState = () => {}; }"
        )  # or a lesson would open the last one's link

        def open_(name):
            tab.set_viewport_size(SCREEN)
            tab.evaluate("document.documentElement.classList.remove('mv-presenting')")
            tab.press_button(name)
            tab.locator(f".mv-lesson-{name} .mv-guide").scroll_into_view_if_needed()
            return tab

        yield open_
