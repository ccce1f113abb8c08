from playwright.sync_api import expect


def test_stepping_playing_and_measuring(open_notebook):
    with open_notebook("lesson_4_medoids") as tab:
        lit, medoids = tab.locator(".mv-line[aria-current] small"), tab.locator(".mv-medoid text")
        expect(medoids).to_have_text(["B", "F", "H"])
        tab.press_button("Step ›")
        expect(lit).to_have_text("9")
        expect(medoids).to_have_text(["C", "F", "P"])
        tab.press_button("‹ Back")
        expect(lit).to_have_text("4–8")

        tab.press_button("Play")
        expect(tab.locator(".mv-cost text").nth(1)).to_have_text("33.2")
        tab.press_button("Reseed")
        expect(medoids).to_have_text(["G", "M", "O"])
        expect(tab.locator(".mv-player .mv-primary")).to_have_text("Play")

        tab.press_button("A bag as a vector")
        expect(tab.locator(".mv-entry b")).to_have_text(["1.8", "4.7", "4.5"])
        tab.locator(".mv-bag", has_text="K").click()
        expect(tab.locator(".mv-entry b")).to_have_text(["4.8", "7.4", "2.2"])
        assert not tab.errors
