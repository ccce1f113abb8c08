const NUDGES = { ArrowUp: -1, ArrowDown: 1 };

export default {
  render({ model, el }) {
    const items = () => [...el.querySelectorAll("[data-item]")];
    let held = null;
    let place = null;
    const mark = () => items().forEach((item) => item.classList.toggle("mv-held", item.dataset.item === held));
    const draw = () => {
      const focused = el.contains(document.activeElement) && document.activeElement.dataset.item;
      el.innerHTML = model.get("html");
      items().find((item) => item.dataset.item === focused)?.focus({ preventScroll: true });
      mark();
    };
    el.dataset.lmSuppressShortcuts = "true";
    el.addEventListener("keydown", (event) => {
      const { item } = event.target.dataset;
      if (!item || !(event.key in NUDGES)) return;
      event.preventDefault();
      model.send({ act: "nudge", value: [Number(item), NUDGES[event.key]] });
    });
    // The list holds the pointer, since its items are replaced during a drag.
    el.addEventListener("pointerdown", (event) => {
      const item = event.target.closest("[data-item]");
      if (!item || event.button) return;
      [held, place] = [item.dataset.item, items().indexOf(item)];
      el.setPointerCapture(event.pointerId);
      mark();
    });
    el.addEventListener("pointermove", ({ clientY }) => {
      if (held === null) return;
      const under = Math.max(items().findLastIndex((item) => item.getBoundingClientRect().top < clientY), 0);
      if (under !== place) model.send({ act: "place", value: [Number(held), (place = under)] });
    });
    el.addEventListener("lostpointercapture", () => {
      held = null;
      mark();
    });
    model.on("change:html", draw);
    draw();
    return () => model.off("change:html", draw);
  },
};
