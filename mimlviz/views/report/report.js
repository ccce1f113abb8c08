// The report holds every state ready drawn. A switch shows the one asked for.

const dataOf = (host) => JSON.parse(host.querySelector("script").textContent);

function flip(from, name, value) {
  from.closest(".mv-explained")?.follow(name, value);
  const selector = `[data-switch="${name}"]`;
  const states = [...from.closest(name === "method" ? "main" : ".mv-compare, .mv-explained").querySelectorAll(selector)];
  const asked = states.filter((state) => JSON.parse(state.dataset.when) === value);
  if (asked.length) states.forEach((state) => (state.hidden = !asked.includes(state)));
  return asked[0];
}

document.addEventListener("click", (event) => {
  workTable(event);
  const button = event.target.closest("[data-act]");
  if (!button) return;
  const { act, value } = button.dataset;
  const shown = flip(button, act, JSON.parse(value));
  // The button may have gone with its state, and then its twin takes the focus.
  [...(shown?.querySelectorAll(`[data-act="${act}"]`) ?? [])].find((twin) => twin.dataset.value === value)?.focus();
});

startTheme();

// Explore's own script draws the text, from a stand-in for its widget's model.
for (const el of document.querySelectorAll(".mv-text")) {
  const text = dataOf(el);
  let redraw;
  Object.assign(text.marks, text.why[text.top]);
  pageText.render({ el, model: { get: (name) => text[name], on: (_, draw) => (redraw = draw), send() {} } });
  el.closest(".mv-explained").follow = (name, value) => {
    Object.assign(text.marks, name === "section" ? { section: value } : text[name]?.[value]);
    redraw();
  };
}

for (const host of document.querySelectorAll(".mv-plot")) {
  const canvas = host.appendChild(make("div", { className: "mv-canvas", role: "img", ariaLabel: host.dataset.label }));
  let spec;
  const draw = async () => {
    const [width, height, first] = [host.clientWidth, host.clientHeight, !spec];
    if (!width) return;
    await drawFigure(canvas, (spec ??= dataOf(host)), { width, height, palette: paletteOf(host) });
    if (!first) return;
    for (const [event, name] of Object.entries(JSON.parse(host.dataset.sets))) {
      canvas.on(`plotly_${event}`, ({ points }) => flip(host, name, points[0].customdata));
    }
    canvas.on("plotly_sliderchange", ({ step }) => {
      slideTo(spec, spec.layout.sliders[0].steps.findIndex(({ label }) => label === step.label));
      flip(host, "window", Number(step.label));
    });
  };
  offerSaving(host, host.dataset.label, () => figureAsSvg(canvas));
  new ResizeObserver(draw).observe(host);
  addEventListener("mv-theme", draw);
}

// Keeps a slider's step in the figure itself, which a new size or theme draws again.
function slideTo({ data, layout }, at) {
  const [{ visible }, changes] = layout.sliders[0].steps[at].args;
  layout.sliders[0].active = at;
  data.forEach((trace, i) => (trace.visible = visible[i]));
  for (const [path, value] of Object.entries(changes)) {
    const [name, part] = path.split(".");
    layout[name] = part ? { ...layout[name], [part]: value } : value;
  }
}
