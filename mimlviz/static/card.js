export default {
  render({ model, el }) {
    const draw = () => {
      // Replacing the markup would drop the keyboard's focus, so it is handed to the same button again.
      const { act, value } = el.contains(document.activeElement) ? document.activeElement.dataset : {};
      el.innerHTML = model.get("html");
      const same = [...el.querySelectorAll("[data-act]")].filter((b) => b.dataset.act === act);
      (same.find((b) => b.dataset.value === value) ?? same[0])?.focus({ preventScroll: true });
    };
    el.addEventListener("click", ({ target }) => {
      const button = target.closest("[data-act]");
      if (button) model.send({ act: button.dataset.act, value: JSON.parse(button.dataset.value) });
    });
    el.addEventListener("click", workTable);
    model.on("change:html", draw);
    draw();
    return () => model.off("change:html", draw);
  },
};
