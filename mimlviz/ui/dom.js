// Helpers that `widgets` puts in front of the scripts that use them. Children that are strings stay text.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const action = (label, onclick, more = {}) => make("button", { type: "button", className: "mv-button", onclick, ...more }, label);

function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A page that came from another machine without TLS, as a class's does, has no navigator.clipboard.
function copyWithoutTls(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied) throw new Error("The browser refused to copy.");
}

async function copy(text, button) {
  const label = (button.dataset.label ??= button.textContent);
  try {
    await (navigator.clipboard?.writeText(text) ?? copyWithoutTls(text));
    button.textContent = "Copied ✓";
    setTimeout(() => (button.textContent = label), 1500);
  } catch {
    prompt("Copy this:", text);
  }
}

