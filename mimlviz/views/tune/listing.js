export default {
  render({ model, el }) {
    const name = model.get("filename");
    const save = action("Save", () => download(name, model.get("text"), "text/plain"), { ariaLabel: `Save ${name}` });
    const take = action("Copy", () => copy(model.get("text"), take));
    const [hint, listing] = [make("p", { className: "mv-hint" }), make("pre", { tabIndex: 0 })];
    el.append(make("div", { className: "mv-head" }, make("h3", {}, name), make("span", { className: "mv-buttons" }, take, save)), hint, listing);
    const draw = () => {
      hint.textContent = model.get("hint");
      listing.textContent = model.get("text");
      save.disabled = take.disabled = !model.get("text");
    };
    model.on("change", draw);
    draw();
    return () => model.off("change", draw);
  },
};
