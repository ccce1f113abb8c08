// The kernel holds the cursor, so keys typed faster than it answers still act in order.
const KEYS = {
  ArrowDown: ["move", 1],
  ArrowUp: ["move", -1],
  ArrowRight: ["turn", 1],
  ArrowLeft: ["turn", -1],
  a: ["judge", "accepted"],
  r: ["judge", "rejected"],
  u: ["undo"],
  s: ["shares", null],
  Enter: ["accept_page"],
};

export default {
  render({ model, el }) {
    const send = (act, value) => model.send({ act, value });
    const known = make("datalist", { id: `mv-tags-${Math.random().toString(36).slice(2)}` });
    const input = make("input", { type: "text", placeholder: "Type any tag, then Enter", ariaLabel: "Add a tag" });
    input.setAttribute("list", known.id);
    const [sheet, text] = [make("div", { className: "mv-sheet" }), make("div", { className: "mv-scroll mv-whole-text" })];
    const why = make("div", { className: "mv-why" });
    const keys = make("div", { className: "mv-keyed", tabIndex: 0, role: "group", ariaLabel: "Review" }, sheet, input, known, why, text);
    keys.dataset.lmSuppressShortcuts = "true";
    el.append(keys);
    const focus = () => keys.focus({ preventScroll: true });

    const drawSheet = () => {
      if (sheet.contains(document.activeElement)) focus();
      sheet.innerHTML = model.get("html");
      const line = sheet.querySelector('[aria-current="true"]');
      input.hidden = why.hidden = text.hidden = !sheet.querySelector(".mv-offers");
      if (line) line.parentNode.scrollTop = line.offsetTop + line.offsetHeight - line.parentNode.clientHeight;
    };
    const drawWhy = () => {
      if (why.contains(document.activeElement)) focus();
      why.innerHTML = model.get("why");
    };
    const drawText = () => {
      text.innerHTML = model.get("text");
      text.scrollTop = (text.querySelector(".mv-source")?.offsetTop ?? 0) - 24;
    };
    const drawTags = () => known.replaceChildren(...model.get("tags").map((value) => make("option", { value })));
    const draw = () => [drawSheet, drawWhy, drawText, drawTags].forEach((part) => part());

    keys.onclick = ({ target }) => {
      const button = target.closest("[data-act]");
      if (button) send(button.dataset.act, JSON.parse(button.dataset.value));
    };
    input.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      if (event.key === "Enter" && input.value.trim()) send("type_in", input.value);
      input.value = "";
      focus();
    };
    const pressed = (event) => {
      const { target, key } = event;
      if (!el.closest(".mv-my-pages")?.contains(target) || event.altKey) return;
      const owners = key === "Enter" ? ", button" : key.startsWith("Arrow") ? ", .noUi-handle, .mv-read .mv-scroll" : "";
      if (target.matches(`input, select, textarea${owners}`)) return;
      const letter = key.length === 1 ? key.toLowerCase() : key;
      const name = event.ctrlKey || event.metaKey ? letter === "z" && !event.shiftKey && "u" : letter;
      if (name !== "t" && !Object.hasOwn(KEYS, name)) return;
      event.preventDefault();
      event.stopPropagation();
      if (name === "t") return input.focus();
      focus();
      send(...KEYS[name]);
    };
    const takeKeys = () => document.activeElement.matches("input, select, textarea, .noUi-handle") || focus();
    const shown = new IntersectionObserver(([{ isIntersecting }]) => {
      if (!isIntersecting) return;
      draw(); // nothing can be scrolled while it is hidden
      if (document.activeElement.matches(".mv-tab")) focus();
    });
    shown.observe(el);
    document.addEventListener("keydown", pressed, true);
    const listeners = Object.entries({ "change:html": drawSheet, "change:why": drawWhy, "change:text": drawText, "change:tags": drawTags, "msg:custom": takeKeys });
    listeners.forEach((pair) => model.on(...pair));
    draw();
    return () => {
      shown.disconnect();
      document.removeEventListener("keydown", pressed, true);
      listeners.forEach((pair) => model.off(...pair));
    };
  },
};
