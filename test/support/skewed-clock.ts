/**
 * The environment that gives a Node process a wrong time of day, as a wrong system clock does.
 * A number of milliseconds on a line of its standard input sets the clock anew.
 */
export function skewedBy(ms: number) {
  const code = `
    let skewMs = ${ms};
    const Real = Date;
    const now = () => Real.now() + skewMs;
    globalThis.Date = new Proxy(Real, {
      construct: (_, given, made) => Reflect.construct(Real, given.length ? given : [now()], made),
      get: (_, name) => (name === "now" ? now : Real[name]),
    });
    Object.defineProperty(performance, "timeOrigin", { value: performance.timeOrigin + skewMs });
    process.stdin.on("data", (lines) => (skewMs = Number(/(\\S+)\\s*$/.exec(lines)[1])));`;
  return { NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(code)}` };
}
