
// A panel's number enlarges it, and so does E with the focus or the pointer on it. Escape goes back.
function enlargeByKey({ key, target, ctrlKey, metaKey, altKey, repeat }) {
  if (ctrlKey || metaKey || altKey || repeat || target.closest("input, textarea, select, [contenteditable=true]")) return;
  const scope = target.closest(".mv-app") ?? target.closest(".mv") ?? (document.body.dataset.voila && document);
  if (!scope) return;
  const find = (selector) => [...scope.querySelectorAll(selector)].find((button) => !button.closest(".mv-hidden"));
  const back = find(".mv-enlarged .mv-enlarge");
  if (key === "Escape") back?.click();
  else if (key.toLowerCase() === "e") (back ?? find(".mv-panel:hover .mv-enlarge") ?? find(".mv-panel:focus-within .mv-enlarge"))?.click();
  else if (/^\d$/.test(key)) find(`.mv-enlarge[data-key="${key}"]`)?.click();
}

if (!globalThis.mimlvizEnlarges) document.addEventListener("keydown", (globalThis.mimlvizEnlarges = enlargeByKey));
