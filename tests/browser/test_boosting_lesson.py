from playwright.sync_api import expect


def test_rounds_move_c_and_the_vote(open_notebook):
    with open_notebook("lesson_6_boosting") as tab:
        expect(tab.locator(".mv-says")).to_contain_text("c = 0.67")
        tab.slide(".mv-round", 1)
        expect(tab.locator(".mv-says")).to_contain_text("c = 0.48")
        tab.until(lambda: tab.trace(".mv-loss", "c")["x"][0], lambda c: round(c, 2) == 0.48)

        tab.press_button("Question 2")
        expect(tab.locator(".mv-votes")).to_contain_text("missed")
        tab.press_button("Reveal")
        expect(tab.locator(".mv-votes").get_by_text("✓ right")).to_have_count(3)
        tab.locator(".mv-votes [data-value='6']").click()
        expect(tab.locator(".mv-tally")).to_contain_text("Label 6")
        assert not tab.errors
