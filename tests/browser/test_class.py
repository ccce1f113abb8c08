"""Class mode, through a real server. Most of these need no browser."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import websocket
from blogs import blog, zipped
from harness import ELSEWHERE, Tab, eventually, serving, serving_code
from playwright.sync_api import expect
from viewer import Viewer, connect, kernel_of, new_browser

import mimlviz
from mimlviz.study.syllabus import TOPICS

DASHBOARD = "/voila/render/dashboard.ipynb"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("the host's folder")


@pytest.fixture(scope="module")
def room(folder):
    (folder / "posts.zip").write_bytes(zipped(blog()))
    (folder / "settings.json").write_text('{"method": "popular"}')
    arguments = (folder / "posts.zip", "--settings", folder / "settings.json", "--max-viewers", 2)
    env = os.environ | {"MIMLVIZ_HOME": str(folder / "home")}
    with serving(*arguments, "--host", "127.0.0.1", env=env) as server:
        server.origin, server.token = server.url.split("/?token=")
        yield server


def get(room, path, **query):
    return new_browser().get(room.origin + path, params=query)


@pytest.mark.parametrize("path", ["/", DASHBOARD, "/voila/static/voila.js", "/voila/tree", "/login"])
def test_nothing_opens_without_the_token(room, path):
    for query in ({}, {"token": ""}, {"token": room.token[:-1]}, {"token": "é"}):
        answer = get(room, path, **query)
        assert answer.status_code == 403
        assert "needs its token" in answer.text
        assert room.token not in answer.text


def test_the_token_opens_no_file_and_no_other_notebook(room):
    assert get(room, "/voila/static/voila.js", token=room.token).status_code == 200
    for path in (
        "/voila/tree",
        "/voila/api/contents",
        "/voila/api/contents/dashboard.ipynb",
        "/voila/files/dashboard.ipynb",
        "/voila/render/your_data.ipynb",
        "/voila/render/..%2Fnotebooks%2Fdashboard.ipynb",
        "/voila/static/..%2Fpage.html",
        "/voila/templates/offline/static/..%2Fconf.json",
        "/voila/labextensions/anywidget/package.json",
        "/api/kernels",
    ):
        answer = get(room, path, token=room.token)
        assert (answer.status_code, "no such page" in answer.text) == (404, True), path


def test_viewers_keep_to_their_own_kernels_and_reviews(room, folder):
    def reviewing(session=None):
        viewer = Viewer(room.url, session)
        viewer.act("mv-masthead", "tab", "My pages")
        viewer.until(lambda: "Untagged" in viewer.state("mv-reviewer").get("html", ""))
        return viewer

    with ThreadPoolExecutor(2) as pool:
        ada, bob = pool.map(reviewing, [None, None])
    ran = folder / "ran"
    ada.send("execute_request", {"code": f"open({str(ran)!r}, 'w')", "silent": False})
    ada.act("mv-reviewer", "type_in", "adas-own")
    ada.until(lambda: "1 tag accepted" in ada.html())
    assert not ran.exists()  # a kernel takes its messages in order

    bob.act("mv-reviewer", "type_in", "bobs-own, bobs-other")
    bob.until(lambda: "2 tags accepted" in bob.html())
    assert "adas-own" not in json.dumps(bob.heard)
    assert bob.session.post(f"{room.origin}/voila/api/shutdown/{ada.kernel}").status_code == 404
    with pytest.raises(websocket.WebSocketBadStatusException, match="404"):
        connect(bob.session, room.origin, ada.kernel)

    ada.leave()
    again = reviewing(ada.session)
    again.until(lambda: "1 tag accepted" in again.html())
    assert "bobs-own" not in json.dumps(again.heard)
    assert not (folder / "home" / "reviews").exists()
    for viewer in (again, bob):
        seen = viewer.page + json.dumps(viewer.heard)
        for secret in (folder.name[-7:], sys.prefix, str(Path(mimlviz.__file__).parent), room.token):
            assert secret not in seen
        viewer.leave()


def test_a_crowd_fills_just_the_places_and_each_way_of_leaving_frees_one(tmp_path):
    code = """
import ipywidgets, sys, warnings
box = ipywidgets.Box(_dom_classes=["mv-app"])
@box.on_msg
def answer(*_):
    warnings.warn("printed")
    sys.stderr.flush()
    box.send({}, [b"bytes"])
    box.add_class("warned")
box
"""
    with serving_code(tmp_path, code, places=2) as server:

        def arrive(_):
            try:
                return Viewer(server.url)
            except OSError as error:
                return error.response

        with ThreadPoolExecutor(20) as pool:
            crowd = list(pool.map(arrive, range(20)))
        first, second = [one for one in crowd if isinstance(one, Viewer)]
        refused = [one for one in crowd if one not in (first, second)]
        assert all(one.status_code == 503 and "the class is full" in one.text for one in refused)
        kernels = server.children()
        assert len(kernels) == 2

        first.act("mv-app", "warn")
        first.until(lambda: first.find("warned"))
        assert "printed" not in str(first.heard)
        assert [b"bytes"] in [message.get("buffers") for message in first.heard]

        first.leave()
        second.socket.send_close(websocket.STATUS_GOING_AWAY)
        assert psutil.wait_procs(kernels, timeout=60)[1] == []
        third = Viewer(server.url)
        third.socket.abort()  # as when a laptop is shut
        eventually(lambda: not server.children())
        assert kernel_of(new_browser().get(server.url).text)


def test_a_viewer_joins_by_a_copied_link_and_follows_a_talk(browser, room):
    origin = room.origin.replace("127.0.0.1", ELSEWHERE)
    with Tab(browser, f"{origin}{DASHBOARD}#view=Lessons&v=1", ready="form") as tab:
        tab.get_by_label("Token").fill(room.token)
        tab.press_button("Join")
        expect(tab.locator(".mv-tile")).to_have_count(len(TOPICS))
        tab.press_button("Copy link")
        tab.press_button("Talk")
        tab.get_by_placeholder("Name this stop").press("ControlOrMeta+v")
        link = tab.get_by_placeholder("Name this stop").input_value()
        assert link.startswith(f"{origin}{DASHBOARD}#view=Lessons")
        assert room.token not in link + tab.url + tab.evaluate("document.cookie")
        other = Viewer(room.url)  # so the class is full, and this tab must keep its place
        tab.press_button("The 35-minute lecture")
        tab.get_by_role("button", name="Next ›").click()
        expect(tab.locator(".mv-lesson")).to_be_visible()
        other.leave()
        assert tab.errors == []
