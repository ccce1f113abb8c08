
// anywidget gives a script two seconds to load, and after that ignores every message for its widget. A busy
// browser takes longer. Only a limit that is asked for with exactly that time is lengthened.
if (!globalThis.mimlvizTimeout) {
  const timeout = (globalThis.mimlvizTimeout = AbortSignal.timeout.bind(AbortSignal));
  AbortSignal.timeout = (milliseconds) => timeout(milliseconds === 2000 ? 120_000 : milliseconds);
}
