"""One Chromium and one server on the sample, for all the browser tests."""

import os

import pytest
from harness import PATIENCE, Tab, find_chromium, launch, serving
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=PATIENCE)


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
