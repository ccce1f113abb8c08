from playwright.sync_api import expect


def test_gamma_moves_the_surface_and_reordering_moves_the_measures(open_notebook):
    with open_notebook("lesson_5_tags") as tab:
        ringed = len(tab.trace(".mv-surface", "support vector")["x"])
        tab.slide(".mv-gamma", 3)
        tab.until(lambda: len(tab.trace(".mv-surface", "support vector")["x"]), lambda now: now > 2 * ringed)

        tab.press_button("Question 2")
        tags, coverage = tab.locator(".mv-sortable li"), tab.locator("[data-measure=coverage] output")
        expect(coverage).to_have_text("5.00")
        tags.last.press("ArrowUp")
        expect(coverage).to_have_text("4.00")
        tab.keyboard.press("ArrowUp")  # the focus has followed the tag
        expect(coverage).to_have_text("3.00")
        tags.nth(3).drag_to(tags.first)
        expect(tags.first).to_contain_text("peaks")
        expect(coverage).to_have_text("2.00")
        assert not tab.errors
