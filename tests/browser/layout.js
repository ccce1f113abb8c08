// Lists the text and the controls that are cut off, out of reach or printed over one another.
() => {
  const app = document.querySelector(".mv-app");
  const IGNORED = "style, option, title, textarea, .hoverlayer, .mv-veil, .mv-save, .mv-header > .mv-progress";
  const RESULT = /\d\.\d|\d%/; // an ellipsis may shorten a title, but not a figure
  const SLACK = 2;
  const faults = new Set();
  const shown = (element) => !element.closest(IGNORED) && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const named = ({ element, words }) => {
    const place = (inner) => [...(inner?.classList ?? [])].filter((name) => /^mv-(?!panel)/.test(name))[0] ?? "";
    return `“${words.slice(0, 30)}” (${place(element.closest(".mv-panel, .mv-top"))} ${place(element.closest("[class*=mv-]"))})`;
  };

  const items = [];
  const texts = document.createTreeWalker(app, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode()); ) {
    const [element, words, range] = [node.parentElement, node.data.trim(), new Range()];
    if (!words || !shown(element) || getComputedStyle(element).clipPath !== "none") continue;
    range.selectNode(node);
    for (const { left, right, top, bottom, height } of range.getClientRects()) {
      // A line's box is taller than its letters.
      if (right > left) items.push({ node, element, words, left, right, top: top + height / 6, bottom: bottom - height / 6 });
    }
  }
  for (const element of [...app.querySelectorAll("button, select, input, .noUi-handle")].filter(shown)) {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const words = element.ariaLabel || element.textContent.trim() || element.tagName;
    if (right - left > 1) items.push({ element, words, left, right, top, bottom, control: true });
  }

  for (const item of items) {
    for (const [axis, start, end] of [["X", "left", "right"], ["Y", "top", "bottom"]]) {
      let excused = false;
      for (let box = item.control ? item.element.parentElement : item.element; box !== app.parentElement; box = box.parentElement) {
        const style = getComputedStyle(box);
        const overflow = style[`overflow${axis}`];
        if (overflow === "visible" || /inline$|contents/.test(style.display) && box.tagName !== "svg") continue;
        if (box === app && axis === "Y") break;
        const edges = box.getBoundingClientRect();
        const cut = item[start] < edges[start] - SLACK || item[end] > edges[end] + SLACK;
        const shortened = style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none";
        excused ||= (/auto|scroll/.test(overflow) && box !== app) || (shortened && edges.width > 40 && !RESULT.test(item.words));
        if (cut && !excused) faults.add(`${named(item)} is cut off`);
        [item[start], item[end]] = [Math.max(item[start], edges[start]), Math.min(item[end], edges[end])];
      }
    }
  }

  const across = (a, b, start, end) => Math.min(a[end], b[end]) - Math.max(a[start], b[start]) > SLACK;
  items.forEach((a, at) => {
    for (const b of items.slice(at + 1)) {
      if (!across(a, b, "left", "right") || !across(a, b, "top", "bottom") || (a.node && a.node === b.node)) continue;
      if ((a.control && a.element.contains(b.element)) || (b.control && b.element.contains(a.element))) continue;
      faults.add(`${named(a)} overlaps ${named(b)}`);
    }
  });
  for (const plot of [...app.querySelectorAll(".mv-plot:has(> .mv-canvas:not([hidden]))")].filter(shown)) {
    if (Math.min(plot.clientWidth, plot.clientHeight) < 40) faults.add(`${named({ element: plot, words: "a plot" })} has no room`);
  }
  return [...faults];
}
