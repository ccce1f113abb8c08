from playwright.sync_api import expect


def test_sliding_cutting_and_editing(open_notebook):
    with open_notebook("lesson_2_valleys") as tab:
        says = tab.locator(".mv-says")
        tab.slide(".mv-gap", 1)
        expect(says).to_contain_text("sim(6)")
        expect(tab.locator(".mv-sentence.mv-after").first).to_have_text(
            "The bees gather nectar from flowers."
        )
        assert tab.trace(".mv-curve", "cuts")["x"] == [5, 10]
        tab.point_at(".mv-curve", 13, 0.27, click=True)
        expect(says).to_contain_text("sim(13)")

        tab.press_button("Read literally")
        expect(tab.locator(".mv-section")).to_have_count(15)

        tab.press_button("A near miss")
        expect(says).to_contain_text("2 wrong / 13 probes = 0.15")
        tab.locator(".mv-cuttable").nth(3).click()
        expect(tab.locator(".mv-own-cut")).to_have_count(1)
        tab.locator(".mv-cuttable").nth(4).press("Enter")
        expect(says).to_contain_text("0 wrong / 13 probes = 0.00")

        tab.press_button("1 Slide the windows")
        tab.press_button("Edit text")
        tab.get_by_label("The page's text").fill("Cats nap. Cats purr. Cats hunt.\n\nRain falls. Rain stops.")
        tab.until(lambda: tab.trace(".mv-curve", "cuts")["x"], lambda cuts: cuts == [3])
        assert not tab.errors
