from playwright.sync_api import expect


def test_points_move_by_mouse_touch_and_keyboard(open_notebook):
    with open_notebook("lesson_3_distance", "a=[[1,1]]&b=[[4,1]]&v=1", has_touch=True) as tab:
        distances = tab.locator(".mv-kind b")
        expect(distances).to_have_text(["3.00"] * 3)

        def centre(point):
            box = tab.locator(f'[data-point="{point}"] .mv-mark').bounding_box()
            return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

        (left, y), (x, _) = centre("0,0"), centre("1,0")
        unit = (x - left) / 3
        tab.mouse.move(x, y)
        tab.mouse.down()
        tab.mouse.move(x, y - 4 * unit, steps=8)
        tab.mouse.up()
        expect(distances).to_have_text(["5.00"] * 3)
        expect(tab.locator(".mv-arrow text")).to_have_text(["5.00"] * 2)

        finger = tab.context.new_cdp_session(tab.page)
        for kind, up in (("touchStart", 0), ("touchMove", 2), ("touchMove", 4), ("touchEnd", None)):
            touches = [] if up is None else [{"x": left, "y": y - up * unit}]
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
        expect(distances).to_have_text(["3.00"] * 3)

        for key in ("Tab", "Shift+ArrowRight", "ArrowRight"):
            tab.keyboard.press(key)
        expect(distances).to_have_text(["4.10"] * 3)
        tab.keyboard.press("b")
        expect(distances).to_have_text(["5.10", "4.43", "4.10"])
        tab.keyboard.press("Delete")
        expect(distances).to_have_text(["4.10"] * 3)

        tab.get_by_role("button", name="Add to A").tap()
        expect(distances).to_have_text(["4.10", "3.43", "3.10"])
        tab.get_by_role("button", name="Remove").tap()
        expect(distances).to_have_text(["4.10"] * 3)
        expect(tab.get_by_role("button", name="Remove")).to_be_disabled()

        tab.press_button("One outlier")
        expect(tab.locator(".mv-point")).to_have_count(9)
        expect(distances.first).to_have_text("7.21")
        assert not tab.errors
