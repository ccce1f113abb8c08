export default {
  render({ model, el }) {
    const placeholder = model.get("placeholder");
    const id = `mv-found-${Math.random().toString(36).slice(2)}`;
    const input = make("input", { type: "search", placeholder, ariaLabel: placeholder, role: "combobox", autocomplete: "off" });
    const list = make("ul", { id, role: "listbox" });
    input.setAttribute("aria-controls", id);
    el.append(input, list);

    let found = null; // null while an answer is due
    let active = 0;
    let pickOnArrival = false;
    const open = (on) => {
      list.hidden = !on;
      input.ariaExpanded = on;
    };
    const activate = (at) => {
      active = (at + found.length) % found.length;
      [...list.children].forEach((item, i) => (item.ariaSelected = i === active));
      input.setAttribute("aria-activedescendant", `${id}-${active}`);
      list.children[active].scrollIntoView({ block: "nearest" });
    };
    const pick = (at) => {
      model.send({ act: "pick", value: found[at][0] });
      input.value = "";
      open(false);
    };
    const ask = () => {
      found = null;
      pickOnArrival = false;
      model.send({ act: "query", value: input.value });
    };
    const answered = (message) => {
      if (message.query !== input.value || document.activeElement !== input) return;
      found = message.found;
      if (pickOnArrival && found.length) return pick(0);
      list.replaceChildren(
        ...found.map(([, label, detail], at) => {
          const item = make("li", { id: `${id}-${at}`, role: "option", onclick: () => pick(at) });
          item.append(make("span", { textContent: label }), make("small", { textContent: detail }));
          return item;
        }),
      );
      open(true);
      if (found.length) activate(0);
      else list.append(make("li", { textContent: "Nothing matches." }));
    };

    input.oninput = input.onclick = ask;
    input.onblur = () => open(false);
    list.onmousedown = (event) => event.preventDefault(); // keeps the focus, and so the list, until the click
    input.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.key === "Escape") open(false);
      else if (event.key === "Enter" && found === null) pickOnArrival = true;
      else if (event.key === "Enter" && !list.hidden && found.length) pick(active);
      else if (step && list.hidden) ask();
      else if (step && found?.length) activate(active + step);
      if (step) event.preventDefault();
    };
    open(false);
    model.on("change:placeholder", () => (input.placeholder = input.ariaLabel = model.get("placeholder")));
    model.on("msg:custom", answered);
    return () => model.off("msg:custom", answered);
  },
};
