const HEARTBEAT = 2000;
const MISSED_BEATS = 5;

function present(on, button) {
  document.documentElement.classList.toggle("mv-presenting", on);
  sessionStorage.setItem("mimlviz-presenting", on ? "yes" : "");
  button.ariaPressed = on;
  dispatchEvent(new Event("mv-theme"));
}

// The address always holds the state, so reconnecting is loading it again, once the server answers.
function watchConnection(model, host) {
  const message = make("span", {}, "The connection to Python was lost, so nothing here will respond.");
  const reconnect = async () => {
    try {
      await fetch(new URL("../static/none", location), { method: "HEAD", cache: "no-store" });
      location.reload();
    } catch {
      message.textContent = "The server does not answer. Start mimlviz again, then press Reconnect.";
    }
  };
  const banner = make("div", { className: "mv-notice mv-lost", role: "alert", hidden: true });
  banner.append(message, action("Reconnect where I was", reconnect));
  host.append(banner);
  let missed = 0;
  model.on("msg:custom", () => {
    missed = 0;
    banner.hidden = true;
  });
  setInterval(() => {
    banner.hidden = ++missed <= MISSED_BEATS;
    try {
      model.send({ act: "ping" });
    } catch {
      // A kernel that is known to be gone refuses the message, which is one more missed beat.
    }
  }, HEARTBEAT);
}

function linkTools(model, host) {
  const send = (act, value) => model.send({ act, value });
  const address = () => `${location.origin}${location.pathname}#${model.get("link")}`;
  let restoring = false;
  let leaving = false;
  let timer = 0;
  // Rewriting the address would cancel a move to another page that has begun.
  addEventListener("beforeunload", () => (leaving = true));
  addEventListener("pageshow", () => (leaving = false));
  const record = () => {
    clearTimeout(timer);
    timer = setTimeout(() => restoring || leaving || history.replaceState(null, "", address()), 400);
  };
  const restore = (link) => {
    restoring = true;
    send("restore", link);
  };
  model.on("change:link", record);
  model.on("msg:custom", ({ act }) => {
    if (act !== "restored") return;
    restoring = false;
    record();
  });
  // A hash with no = in it is a link to a heading.
  const follow = () => location.hash.includes("=") && restore(location.hash.slice(1));
  addEventListener("hashchange", follow);
  follow();

  const open = ({ notebook, link }) => {
    if (notebook !== model.get("notebook")) return location.assign(`${notebook}.ipynb#${link}`);
    host.scrollIntoView({ block: "nearest" });
    restore(link);
  };
  const { stepper, menu } = talkTools(model, { open, complain: (text) => send("notice", text) });
  const talk = action("Talk", () => (menu.hidden = !menu.hidden), { ariaHasPopup: "true" });
  addEventListener("pointerdown", ({ target }) => target === talk || menu.contains(target) || (menu.hidden = true));
  addEventListener("keydown", ({ key }) => key === "Escape" && (menu.hidden = true));
  return [stepper, action("Copy link", ({ target }) => copy(address(), target)), talk, menu];
}

// Our own template does this as the page loads. Voila's, which a JupyterHub or Binder uses, does not.
function adoptPage(notebook) {
  const { classList } = document.documentElement;
  if ("mimlviz" in document.documentElement.dataset || !location.pathname.endsWith(`/${notebook}.ipynb`)) return;
  classList.add(notebook === "dashboard" ? "mv-fullscreen" : "mv-reading");
  if (!/\b_xsrf=/.test(document.cookie)) {
    const path = document.body.dataset.baseUrl.replace(/voila\/$/, "");
    document.cookie = `_xsrf=${crypto.getRandomValues(new Uint32Array(4)).join("x")};path=${path};SameSite=Strict`;
  }
}

export default {
  render({ model, el }) {
    // Links lead to Voila's pages; in JupyterLab the notebook itself keeps the state.
    if (document.body.dataset.voila) {
      adoptPage(model.get("notebook"));
      el.append(...linkTools(model, el));
      watchConnection(model, el);
    }
    const presenter = action("Present", () => present(presenter.ariaPressed !== "true", presenter), { title: "Larger type, fewer controls" });
    const theme = action("◐", null, { ariaLabel: "Light or dark", title: "Light or dark" });
    theme.dataset.themeSwitch = "";
    el.append(presenter, theme);
    present(!!sessionStorage.getItem("mimlviz-presenting"), presenter);
  },
};
