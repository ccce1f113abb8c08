"""How soon the curve follows the window slider, beside a bare widget's round trip.

Both are timed in one Chromium, from a key press on a slider to the frame after the page has changed.
"""

import random
import tempfile
from pathlib import Path

import numpy as np
from corpora import DIGITALGOV
from harness import Tab, launch, serving, serving_code
from measuring import at_most, duration
from playwright.sync_api import sync_playwright

N_MOVES = 100
BARE = """
import ipywidgets as w
slider = w.IntSlider(3, min=1, max=10, _dom_classes=["mv-window"])
label = w.Label("3", _dom_classes=["bare"])
slider.observe(lambda change: setattr(label, "value", str(change.new)), "value")
w.VBox([slider, label])
"""
MOVE = """async ([key, watched]) => {
    const read = () => (e => e.getAttribute("d") ?? e.textContent)(document.querySelector(watched));
    const [before, busy, start] = [read(), !!document.querySelector(".mv-busy"), performance.now()];
    await new Promise((changed, fail) => {
        setTimeout(() => fail(new Error(`${watched} stayed at ${before}`)), 20000);
        const observer = new MutationObserver(() => read() !== before && changed(observer.disconnect()));
        observer.observe(document.body, {subtree: true, childList: true, attributeFilter: ["d"]});
        document.querySelector(".mv-window .noUi-handle").dispatchEvent(new KeyboardEvent("keydown", {key}));
    });
    await new Promise(requestAnimationFrame);
    return [performance.now() - start, busy];
}"""


def sweep(tab, watched, pauses, after_each=lambda at: None):
    """Run the slider up and down. For each move: its milliseconds, and whether work was pending."""
    window, step, pause, results = 3, 1, random.Random(0), []
    tab.wait_for_timeout(2000)  # lets the page finish loading
    for at in range(N_MOVES):
        step = step if 1 <= window + step <= 10 else -step
        window += step
        results.append(tab.evaluate(MOVE, ["ArrowRight" if step > 0 else "ArrowLeft", watched]))
        after_each(at)
        tab.wait_for_timeout(pause.uniform(*pauses))
    while window != 3:
        tab.evaluate(MOVE, ["ArrowRight" if window < 3 else "ArrowLeft", watched])
        window += 1 if window < 3 else -1
    return np.array(results).T


def measure(data):
    curve = ".mv-curve .scatterlayer .js-line"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch(playwright)
        with serving_code(Path(folder), BARE) as server, Tab(browser, server.url, ready=".bare") as tab:
            bare = np.percentile(sweep(tab, ".bare", (50, 400))[0], 95) / 1000
        with (
            serving(data / DIGITALGOV) as server,
            Tab(browser, server.url, ready=curve, background=True) as tab,
        ):
            tab.settle()
            tab.wait_for_timeout(20_000)  # the server readies its next kernel
            runs = {"dragged": sweep(tab, curve, (10, 50))}

            def new_cutoff(at):  # so that no refit comes from the cache
                if at % 6 == 5:
                    tab.slide(".mv-cutoff", 1)

            runs["each move cutting into a refit"] = sweep(tab, curve, (400, 900), new_cutoff)
    for name, (times, busy) in runs.items():
        median, high = np.percentile(times, [50, 95]) / 1000
        also = f"median {duration(median)}; {busy.mean():.0%} of moves during a refit"
        yield at_most(2, f"Curve, {name}, 95th percentile", high, "a bare widget", bare, also)
