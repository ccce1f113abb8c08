// The report holds every state ready drawn. A switch shows the one asked for.

function flip(from, name, value) {
  const selector = `[data-switch="${name}"]`;
  let scope = from;
  while (scope && !scope.querySelector(selector)) scope = scope.parentElement;
  scope?.querySelectorAll(selector).forEach((state) => (state.hidden = JSON.parse(state.dataset.when) !== value));
}

document.addEventListener("click", (event) => {
  workTable(event);
  const button = event.target.closest("[data-act]");
  if (!button) return;
  const value = JSON.parse(button.dataset.value);
  if (button.dataset.act !== "section") return flip(button, button.dataset.act, value);
  for (const section of button.closest(".mv-explained").querySelectorAll(".mv-section")) {
    const chosen = section.classList.toggle("mv-selected", Number(section.dataset.place) === value);
    if (chosen) section.scrollIntoView({ block: "nearest" });
  }
});

startTheme();
for (const host of document.querySelectorAll("[data-spec]")) {
  const canvas = host.appendChild(make("div", { className: "mv-canvas", role: "img", ariaLabel: host.dataset.label }));
  let listening = false;
  const draw = async () => {
    const [width, height] = [host.clientWidth, host.clientHeight];
    if (!width) return;
    await drawFigure(canvas, JSON.parse(host.dataset.spec), { width, height, palette: paletteOf(host) });
    if (listening) return;
    listening = true;
    for (const [event, name] of Object.entries({ click: host.dataset.onClick, hover: host.dataset.onHover })) {
      if (name) canvas.on(`plotly_${event}`, ({ points }) => flip(host, name, points[0].customdata));
    }
  };
  offerSaving(host, host.dataset.label, () => figureAsSvg(canvas));
  new ResizeObserver(draw).observe(host);
  addEventListener("mv-theme", draw);
}
