
// Gives a figure its SVG and PNG buttons. `source` returns the figure as SVG text that needs no style sheet.
// The files are named by `label`, which is text or a function that gives it.
function offerSaving(host, label, source) {
  const name = () => (label.call?.() ?? label).toLowerCase().match(/[\p{L}\p{N}]+/gu).slice(0, 8).join("-");
  const onPaper = async () => {
    const paper = getComputedStyle(host).getPropertyValue("--mv-paper");
    return (await source()).replace(/<svg[^>]*>/, (start) => `${start}<rect width="100%" height="100%" fill="${paper}"/>`);
  };
  const png = async () => {
    const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(await onPaper())}` });
    await image.decode();
    const canvas = make("canvas", { width: 2560, height: (2560 * image.height) / image.width });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => download(`${name()}.png`, blob, "image/png"));
  };
  const svg = async () => download(`${name()}.svg`, await onPaper(), "image/svg+xml");
  const button = (format, onclick) => make("button", { type: "button", title: `Save this figure as ${format}`, onclick }, format);
  host.append(make("div", { className: "mv-save" }, button("SVG", svg), button("PNG", png)));
}
