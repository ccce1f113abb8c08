// Figures drawn ahead, while the page is idle. Laying one over a plot takes a tenth of the time of a redraw.

const QUIET = 1000; // milliseconds without a change, before those that can wait are drawn
const BETWEEN = 15;
const MOST = 30;

function stillsIn(host) {
  const easel = make("div", { className: "mv-still", ariaHidden: true });
  const ready = new Map();
  let shown = null;
  let timer = 0;
  return {
    // Covers the plot with the still of that key, if there is one.
    show(key) {
      shown?.remove();
      if ((shown = ready.get(key))) host.prepend(shown);
      return !!shown;
    },
    // `wanted` lists keys, each with a function that draws its figure in an element. The first few are urgent.
    prepare(wanted, urgent) {
      const next = async (jobs, at) => {
        if (at >= jobs.length) return;
        const [key, paint] = jobs[at];
        if (!ready.get(key)) {
          await paint(host.appendChild(easel));
          ready.set(key, easel.cloneNode(true));
          easel.remove();
          if (ready.size > MOST) ready.delete(ready.keys().next().value);
        }
        timer = setTimeout(next, at + 1 === urgent ? QUIET : BETWEEN, jobs, at + 1);
      };
      clearTimeout(timer);
      timer = setTimeout(() => next(wanted(), 0), urgent ? BETWEEN : QUIET);
    },
    close() {
      clearTimeout(timer);
      if (easel.data) Plotly.purge(easel);
    },
  };
}
