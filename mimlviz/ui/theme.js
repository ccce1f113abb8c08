// Light or dark: the user's choice, else JupyterLab's theme, else the system's.

function startTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark) => {
    root.dataset.mvTheme = dark ? "dark" : "light";
    dispatchEvent(new Event("mv-theme"));
  };
  const follow = () => {
    const { voila, jpThemeLight } = document.body.dataset;
    apply(jpThemeLight && !voila ? jpThemeLight === "false" : system.matches);
  };
  system.addEventListener("change", follow);
  new MutationObserver(follow).observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  document.addEventListener("click", ({ target }) => {
    if (target.closest?.("[data-theme-switch]")) apply(root.dataset.mvTheme !== "dark");
  });
  follow();
}
