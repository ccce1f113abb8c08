// Once for the model, not for each view of it, so that a file is saved once.
export default {
  initialize({ model }) {
    model.on("msg:custom", ({ name }, [content]) => download(name, content, "application/octet-stream"));
  },
  render() {},
};
