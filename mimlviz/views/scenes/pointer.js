const MOVES = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export default {
  render({ model, el }) {
    const targets = () => [...el.querySelectorAll("[data-act=point]")];
    let shown = null;
    const show = (at) => {
      shown = at;
      targets().forEach((target, i) => {
        target.ariaPressed = i === at;
        target.tabIndex = i === at || (i === 0 && at >= targets().length) ? 0 : -1;
      });
      for (const outline of el.querySelectorAll("[data-shows]")) outline.hidden = Number(outline.dataset.shows) !== at;
    };
    const point = ({ target }) => {
      const at = targets().indexOf(target.closest("[data-act=point]"));
      if (at < 0 || at === shown) return;
      show(at);
      model.send({ act: "point", value: at });
    };
    el.addEventListener("pointermove", point);
    el.addEventListener("focusin", point);
    el.dataset.lmSuppressShortcuts = "true";
    el.addEventListener("keydown", (event) => {
      if (!(event.key in MOVES)) return;
      event.preventDefault();
      const all = targets();
      const across = all.filter((target) => target.offsetTop === all[0].offsetTop).length;
      all[shown + MOVES[event.key] * (/Up|Down/.test(event.key) ? across : 1)]?.focus();
    });
    // Python's answers lag behind a moving pointer, and must not pull the outline back.
    const follow = () => el.matches(":hover, :focus-within") || show(model.get("pointed"));
    const draw = () => {
      const held = el.matches(":focus-within") && shown;
      el.innerHTML = model.get("html");
      show(model.get("pointed"));
      targets()[held]?.focus();
    };
    const reset = () => show(model.get("pointed"));
    model.on("change:html", draw);
    model.on("change:pointed", follow);
    el.addEventListener("focusout", ({ relatedTarget }) => el.contains(relatedTarget) || reset());
    el.addEventListener("pointerleave", reset);
    draw();
    return () => {
      model.off("change:html", draw);
      model.off("change:pointed", follow);
    };
  },
};
