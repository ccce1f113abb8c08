// The kernel asks for each chunk in turn, so only one is ever in flight and progress is what has arrived.
export default {
  render({ model, el }) {
    let file, ticket;
    const start = (chosen) => {
      if (!chosen) return;
      if (chosen.size > model.get("limit")) return model.send({ act: "too_large", value: [chosen.name, chosen.size] });
      [file, ticket] = [chosen, Math.floor(Math.random() * 2 ** 31)];
      model.send({ act: "begin", value: [ticket, file.name, file.size] });
    };
    const answer = async (asked) => {
      if (asked.ticket !== ticket) return;
      const chunk = await file.slice(asked.start, asked.end).arrayBuffer().catch(() => null);
      if (asked.ticket !== ticket) return;
      if (chunk?.byteLength) model.send({ act: "chunk" }, undefined, [chunk]);
      else model.send({ act: "unreadable", value: file.name });
    };
    const input = make("input", { type: "file", hidden: true });
    input.onchange = () => {
      start(input.files[0]);
      input.value = ""; // so that the same file can be chosen again
    };
    const hint = make("small", {}, `Posts, a table or bookmarks, up to ${model.get("limit") / 2 ** 20} MB`);
    el.append(make("button", { type: "button", onclick: () => input.click() }, make("b", {}, "Drop a file or zip, or choose one…"), hint), input);

    const dragging = (event) => {
      const view = el.checkVisibility() ? el.closest(".mv-view") : null;
      if (!view?.contains(event.target) || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation(); // JupyterLab would take the file for itself
      el.toggleAttribute("data-dropping", event.type === "dragover");
      if (event.type !== "drop") return;
      const { files, items } = event.dataTransfer;
      if (files.length > 1 || items[0]?.webkitGetAsEntry()?.isDirectory) model.send({ act: "several" });
      else start(files[0]);
    };
    const events = ["dragover", "dragleave", "drop"];
    events.forEach((name) => document.addEventListener(name, dragging, true));
    model.on("msg:custom", answer);
    return () => {
      events.forEach((name) => document.removeEventListener(name, dragging, true));
      model.off("msg:custom", answer);
    };
  },
};
