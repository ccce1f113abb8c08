
// Changes a node in place to match another, so that focus, a finger's hold and CSS transitions all survive.
function morph(node, into) {
  if (node.nodeName !== into.nodeName) return node.replaceWith(into);
  if (node.nodeType === Node.TEXT_NODE) return void (node.data = into.data);
  for (const { name } of [...node.attributes]) if (!into.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of into.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const [old, fresh] = [[...node.childNodes], [...into.childNodes]];
  old.slice(fresh.length).forEach((child) => child.remove());
  fresh.forEach((child, at) => (old[at] ? morph(old[at], child) : node.append(child)));
}

const PAINT = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "paint-order", "opacity", "font-family", "font-size", "font-weight", "text-anchor", "text-decoration-line", "dominant-baseline"];

function standalone(svg) {
  const clone = svg.cloneNode(true);
  const copies = [clone, ...clone.querySelectorAll("*")];
  [svg, ...svg.querySelectorAll("*")].forEach((node, at) => {
    const style = getComputedStyle(node);
    PAINT.forEach((name) => copies[at].setAttribute(name, style.getPropertyValue(name)));
  });
  for (const side of ["width", "height"]) clone.setAttribute(side, svg.viewBox.baseVal[side]);
  return new XMLSerializer().serializeToString(clone);
}

// Gives the host a canvas that can be saved, and returns the function that shows SVG markup on it.
function svgCanvas(host, label) {
  const canvas = host.appendChild(make("div", { className: "mv-canvas" }, ""));
  offerSaving(host, label, () => standalone(canvas.firstChild));
  return (markup) => markup && morph(canvas.firstChild, make("template", { innerHTML: markup }).content.firstChild);
}
