// Light or dark: the user's choice, else JupyterLab's theme, else the system's. Voila's pages keep the choice.

function startTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (theme) => {
    root.dataset.mvTheme = theme;
    dispatchEvent(new Event("mv-theme"));
  };
  const follow = () => {
    const { voila, jpThemeLight } = document.body.dataset;
    const dark = jpThemeLight && !voila ? jpThemeLight === "false" : system.matches;
    apply((voila && localStorage.getItem("mimlviz-theme")) || (dark ? "dark" : "light"));
  };
  system.addEventListener("change", follow);
  new MutationObserver(follow).observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  document.addEventListener("click", ({ target }) => {
    if (!target.closest?.("[data-theme-switch]")) return;
    apply(root.dataset.mvTheme === "dark" ? "light" : "dark");
    localStorage.setItem("mimlviz-theme", root.dataset.mvTheme);
  });
  follow();
}
