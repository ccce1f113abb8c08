const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff]/;

function wordPattern(words) {
  const each = words.map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return UNSPACED.test(word) ? literal : `(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`;
  });
  return words.length ? new RegExp(`(${each.join("|")})`, "iu") : null;
}

export default {
  render({ model, el }) {
    let sentences = null;
    let spans = [];
    let lit = [];
    let cuts = null;
    let focus = null;
    let timer = 0;

    const fill = (at, pattern) => {
      const pieces = pattern ? sentences[at].trim().split(pattern) : [sentences[at].trim()];
      spans[at].replaceChildren(...pieces.map((piece, i) => (i % 2 ? make("mark", {}, piece) : piece)));
    };

    const buildSections = (boundaries) => {
      const edges = [0, ...boundaries, sentences.length];
      const sections = edges.slice(1).map((stop, at) => {
        const section = make("section", { className: `mv-section mv-c${at % 8}` });
        const head = section.appendChild(make("header"));
        const badge = make("button", { className: "mv-badge", ariaLabel: `Section ${at + 1}` }, at + 1);
        head.append(badge, make("span", { className: "mv-share" }));
        section.onclick = () => getSelection().isCollapsed && model.send({ act: "section", value: at });
        let paragraph = null;
        for (let i = edges[at]; i < stop; i++) {
          paragraph ??= section.appendChild(make("p", { dir: "auto" }));
          const space = sentences[i].slice(sentences[i].trimEnd().length);
          paragraph.append(spans[i], space && " ");
          if (space.includes("\n")) paragraph = null;
        }
        return section;
      });
      el.replaceChildren(...sections);
    };

    const reveal = (first, last) => {
      const view = el.getBoundingClientRect();
      const [top, bottom] = [first.getBoundingClientRect().top, last.getBoundingClientRect().bottom];
      if (top < view.top || bottom > view.bottom) el.scrollTop += top - view.top - Math.max((view.height - bottom + top) / 2, 0);
    };

    const draw = () => {
      timer = 0;
      const marks = model.get("marks");
      if (sentences !== model.get("sentences")) {
        sentences = model.get("sentences");
        spans = sentences.map((sentence) => make("span", { className: "mv-sentence" }, sentence.trim()));
        marks.known.forEach((at) => spans[at].classList.add("mv-known"));
        [lit, cuts, el.scrollTop] = [[], null, 0];
      }
      if (cuts !== (cuts = marks.boundaries.join())) buildSections(marks.boundaries);

      lit.forEach((at) => {
        spans[at].classList.remove("mv-before", "mv-after");
        fill(at, null);
      });
      const [first, middle, stop] = marks.windows ?? [0, 0, 0];
      const pattern = wordPattern(marks.shared ?? []);
      lit = Array.from({ length: stop - first }, (_, i) => first + i);
      lit.forEach((at) => {
        spans[at].classList.add(at < middle ? "mv-before" : "mv-after");
        fill(at, pattern);
      });

      [...el.children].forEach((section, at) => {
        const [label, side] = marks.shares?.[at] ?? ["", 0];
        section.classList.toggle("mv-selected", at === marks.section);
        section.querySelector("button").ariaPressed = at === marks.section;
        section.dataset.side = ["against", "none", "for"][side + 1];
        const share = section.querySelector(".mv-share");
        if (share.textContent !== label) share.textContent = label;
      });

      if (focus === (focus = `${marks.windows} ${marks.section} ${marks.strongest}`)) return;
      const section = el.children[marks.section ?? marks.strongest];
      if (lit.length) reveal(spans[first], spans[stop - 1]);
      else if (section) reveal(section, section);
    };

    // A moment later, so that the curve never waits for the text's layout.
    const ask = () => (timer ||= setTimeout(() => requestAnimationFrame(draw), 40));
    model.on("change:marks", ask);
    model.on("change:sentences", ask);
    draw();
    return () => {
      model.off("change:marks", ask);
      model.off("change:sentences", ask);
    };
  },
};
