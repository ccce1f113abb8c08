from xml.etree import ElementTree

from playwright.sync_api import expect


def test_switching_frameworks_and_bridges(open_notebook):
    with open_notebook("lesson_1_frameworks") as tab:
        says = tab.locator(".mv-says")
        expect(says).to_contain_text("nothing")
        tab.press_button("Ordinary")
        expect(says).to_contain_text("A and B look the same")
        expect(tab.locator(".mv-disc", has_text="AB")).to_have_count(4)
        expect(tab.locator("del.mv-tag")).to_have_text(["cooking", "fishing"])

        with tab.expect_download() as saving:
            tab.locator(".mv-given").get_by_role("button", name="SVG").press("Enter")
        saved = saving.value.path().read_text(encoding="utf-8")
        assert "sea words" in ElementTree.fromstring(saved).itertext()
        assert "var(" not in saved

        tab.press_button("2 Two bridges")
        expect(tab.locator(".mv-unearned >> visible=true")).to_have_count(2)
        tab.locator(".mv-node", has_text="MIMLSVM").click()
        expect(tab.locator(".mv-crossing")).to_contain_text("(5, 2.2)")
        assert not tab.errors
