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
    let cuts = null;
    let timer = 0;
    let pointed = null;
    const seen = {};

    // Touches a sentence only if its look has changed, since a long page has thousands.
    const dress = (at, classes, strength, pattern) => {
      const span = spans[at];
      if (span.look !== (span.look = `${classes} ${strength}`)) {
        span.className = `mv-sentence ${classes}`;
        span.style.setProperty("--mv-strength", strength);
      }
      if (span.pattern === (span.pattern = pattern?.source)) return;
      const pieces = pattern ? sentences[at].trim().split(pattern) : [sentences[at].trim()];
      span.replaceChildren(...pieces.map((piece, i) => (i % 2 ? make("mark", {}, piece) : piece)));
    };

    const buildSections = (boundaries) => {
      const edges = [0, ...boundaries, sentences.length];
      const sections = edges.slice(1).map((stop, at) => {
        const section = make("section");
        const badge = make("button", { className: "mv-badge", ariaLabel: `Section ${at + 1}` }, at + 1);
        section.append(make("header", {}, badge, make("b"), make("span", { className: "mv-share" })));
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

    // From its section's start, if there is room for that.
    const reveal = (first, last) => {
      const view = el.getBoundingClientRect();
      const [top, bottom] = [first.getBoundingClientRect().top, last.getBoundingClientRect().bottom];
      if (top >= view.top && bottom <= view.bottom) return;
      const start = first.closest("section").getBoundingClientRect().top - 2;
      el.scrollTop += (bottom - start <= view.height ? start : top - Math.max((view.height - bottom + top) / 2, 0)) - view.top;
    };
    const changed = (name, value) => seen[name] !== (seen[name] = value);

    const draw = () => {
      timer = 0;
      const marks = model.get("marks");
      if (sentences !== model.get("sentences")) {
        sentences = model.get("sentences");
        spans = sentences.map((sentence, at) => make("span", { at }, sentence.trim()));
        [cuts, seen.lit, el.scrollTop] = [null, null, 0];
      }
      if (cuts !== (cuts = marks.boundaries.join())) buildSections(marks.boundaries);

      const { lit, windows } = marks;
      const [first, middle, stop] = windows ?? [0, 0, 0];
      const [shared, words] = [wordPattern(marks.shared ?? []), wordPattern(lit?.words ?? [])];
      el.style.setProperty("--mv-lit", `var(--mv-c${lit?.hue ?? 0})`);
      spans.forEach((_, at) => {
        const side = at < first || at >= stop ? "" : at < middle ? "mv-before" : "mv-after";
        const strength = side ? 0 : (lit?.strengths[at] ?? 0);
        const classes = [side, strength && "mv-lit", strength && at === lit.best && "mv-peak", at === marks.sentence && "mv-pointed", marks.known.includes(at) && "mv-known"];
        dress(at, classes.filter(Boolean).join(" "), strength, side ? shared : strength ? words : null);
      });

      [...el.children].forEach((section, at) => {
        const [tag, hue] = marks.earned ? (marks.earned[at] ?? ["", "-none"]) : ["", at % 8];
        const [badge, name, share] = section.firstChild.children;
        section.className = `mv-section mv-c${hue}${at === marks.section ? " mv-selected" : ""}`;
        badge.ariaPressed = at === marks.section;
        if (name.textContent !== tag) name.textContent = tag;
        if (share.textContent !== (marks.shares?.[at] ?? "")) share.textContent = marks.shares?.[at] ?? "";
      });

      if (!el.clientHeight) return;
      const [best, section] = [spans[lit?.best], el.children[marks.section]];
      const inSight = () => el.querySelector(".mv-lit").getBoundingClientRect().bottom < el.getBoundingClientRect().bottom;
      const choice = `${lit?.tag} ${lit?.best} ${lit?.offered} ${el.clientWidth}`;
      if (changed("lit", choice) && best && !windows && !(lit.offered && !el.scrollTop && inSight())) reveal(best, best);
      if (changed("section", marks.section) && section) reveal(section, section);
      if (changed("windows", `${windows}`) && windows) reveal(spans[first], spans[stop - 1]);
      const sentence = spans[marks.sentence];
      if (changed("sentence", sentence) && sentence && !el.matches(":hover")) reveal(sentence, sentence);
    };

    const point = (at = null) => pointed === (pointed = at) || model.send({ act: "sentence", value: at });
    el.addEventListener("pointermove", ({ target }) => point(target.closest(".mv-sentence")?.at ?? pointed));
    el.addEventListener("pointerleave", () => point());

    // A moment later, so that the curve never waits for the text's layout.
    const ask = () => (timer ||= setTimeout(() => requestAnimationFrame(draw), 40));
    const sizes = new ResizeObserver(ask);
    sizes.observe(el);
    model.on("change:marks", ask);
    model.on("change:sentences", ask);
    draw();
    return () => {
      sizes.disconnect();
      model.off("change:marks", ask);
      model.off("change:sentences", ask);
    };
  },
};
