
// ipywidgets gives a slider's handle no name, and leaves its arrow keys to JupyterLab's shortcuts.
function adoptSlider({ target }) {
  const slider = target.closest?.(".mv .widget-slider");
  if (!slider || !target.matches(".noUi-handle")) return;
  target.dataset.lmSuppressShortcuts = "true";
  target.ariaLabel = slider.querySelector(".widget-label").textContent;
  target.ariaValueText = slider.querySelector(".widget-readout").textContent;
}

// Voila follows a link to another notebook by itself. JupyterLab must be told to open the file beside this one.
function followInLab(event) {
  const link = event.target.closest?.(".mv a[data-notebook]");
  if (!link || document.body.dataset.voila) return;
  const folder = decodeURIComponent(location.pathname).match(/\/tree\/(.*\/)?/)?.[1] ?? "";
  link.dataset.commandlinkerCommand = "docmanager:open";
  link.dataset.commandlinkerArgs = JSON.stringify({ path: folder + link.dataset.notebook });
}

export default () => {
  let announced = false;
  return {
    initialize() {
      if (globalThis.mimlvizShell) return;
      globalThis.mimlvizShell = true;
      startTheme();
      document.addEventListener("focusin", adoptSlider);
      document.addEventListener("keyup", adoptSlider);
      document.addEventListener("click", followInLab, { capture: true });
    },
    render({ model }) {
      if (!announced) model.send({ act: "ready" });
      announced = true;
    },
  };
};
