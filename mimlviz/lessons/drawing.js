
export default {
  render({ model, el }) {
    Object.assign(el, { role: "figure", ariaLabel: model.get("label") });
    const show = svgCanvas(el, model.get("label"));
    const draw = () => show(model.get("html"));
    el.addEventListener("click", ({ target }) => {
      const shape = target.closest("[data-act]");
      if (shape) model.send({ act: shape.dataset.act, value: JSON.parse(shape.dataset.value) });
    });
    model.on("change:html", draw);
    draw();
    return () => model.off("change:html", draw);
  },
};
