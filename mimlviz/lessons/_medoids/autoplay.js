const BEAT = 1400; // milliseconds: time to read a step's caption

export default {
  render({ model }) {
    let timer = 0;
    const follow = () => {
      clearInterval(timer);
      if (model.get("running")) timer = setInterval(() => model.send({ act: "beat" }), BEAT);
    };
    model.on("change:running", follow);
    follow();
    return () => {
      clearInterval(timer);
      model.off("change:running", follow);
    };
  },
};
