// Draws a figure from `figures` so that it fills its host, in the present theme's colours and type size.

function themed(value, style, isColour = false) {
  if (typeof value === "string") {
    return isColour && value.startsWith("var(") ? style(value.slice(4, -1)) : value;
  }
  if (Array.isArray(value)) return value.map((item) => themed(item, style, isColour));
  if (value === null || typeof value !== "object") return value;
  const entries = Object.entries(value).map(([key, inner]) => {
    const scale = style("--mv-scale");
    if (key.endsWith("font") && inner.size) inner = { ...inner, size: inner.size * scale };
    if (key === "margin") inner = Object.fromEntries(Object.entries(inner).map(([side, room]) => [side, room * scale]));
    return [key, themed(inner, style, key.includes("color"))];
  });
  return Object.fromEntries(entries);
}

function paletteOf(host) {
  const computed = getComputedStyle(host);
  const known = {};
  return (name) => (known[name] ??= computed.getPropertyValue(name).trim());
}

function hasWebGL() {
  return (globalThis.mimlvizWebGL ??= !!document.createElement("canvas").getContext("webgl"));
}

function drawFigure(canvas, { data, layout }, { width, height, palette }) {
  const traces = themed(data, palette).map((t) => (t.type === "scattergl" && !hasWebGL() ? { ...t, type: "scatter" } : t));
  return Plotly.react(canvas, traces, { ...themed(layout, palette), width, height }, {
    displayModeBar: false,
    showTips: false,
    doubleClick: false,
    typesetMath: false,
    scrollZoom: layout.dragmode === "pan",
    plotGlPixelRatio: Math.max(devicePixelRatio, 1),
  });
}

async function figureAsSvg(canvas) {
  const url = await Plotly.toImage(canvas, { format: "svg", width: canvas.clientWidth, height: canvas.clientHeight });
  return decodeURIComponent(url.slice(url.indexOf(",") + 1));
}
