export default {
  render({ model, el }) {
    const send = async (file) => {
      if (!file) return;
      if (file.size > model.get("limit")) return model.send({ act: "too_large", value: file.size });
      // A dropped folder cannot be read. As an empty file, it gets the answer that it is no picture.
      const content = await file.arrayBuffer().catch(() => new ArrayBuffer(0));
      model.send({ act: "photo" }, undefined, [content.byteLength ? content : new ArrayBuffer(1)]);
    };
    const input = make("input", { type: "file", accept: "image/*", hidden: true });
    input.onchange = async () => {
      await send(input.files[0]);
      input.value = ""; // so that the same file can be chosen again
    };
    el.append(action("Your photo…", () => input.click(), { title: "Choose a photo, or drop one on this view" }), input);

    const dragging = (event) => {
      const view = el.closest(".mv-scenes");
      if (!view?.contains(event.target) || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation(); // JupyterLab would take the file for itself
      view.toggleAttribute("data-dropping", event.type === "dragover");
      if (event.type === "drop") send(event.dataTransfer.files[0]);
    };
    const events = ["dragover", "dragleave", "drop"];
    events.forEach((name) => document.addEventListener(name, dragging, true));
    return () => events.forEach((name) => document.removeEventListener(name, dragging, true));
  },
};
