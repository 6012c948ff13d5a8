/**
 * Runs inside the engine before the script, and gives it `tools`, `console` and `Math.random`. The
 * script can spoil all of this for itself, so the host trusts nothing that `send` is given. A bigint
 * crosses as a string that starts with `mark`.
 */
export const PRELUDE = `(send) => {
  const { parse, stringify } = JSON;
  const waiting = [];
  const failures = [];
  const rejections = new Set();
  let mark;
  let hasReturned = false;

  const toJson = (value) => stringify(value, (_key, item) => {
    if (typeof item === 'bigint') return mark + item;
    if (item instanceof Error) return { ...item, name: item.name, message: item.message };
    if (item instanceof Map) return Object.fromEntries(item);
    return item instanceof Set ? [...item] : item;
  });
  const revive = (_key, item) =>
    typeof item === 'string' && item.startsWith(mark) ? BigInt(item.slice(mark.length)) : item;
  const show = (value) =>
    typeof value !== 'object' || value instanceof Error ? String(value) : toJson(value);
  const tell = (kind, text, detail = '') => send(kind, stringify(text), stringify(detail));

  // Awaiting a subclass calls its then, which shows that someone will hear of a failure.
  class Call extends Promise {
    static get [Symbol.species]() { return Promise; }
    then(...handlers) {
      this.isHeeded = true;
      return super.then(...handlers);
    }
  }
  class ToolError extends Error {}
  ToolError.prototype.name = 'ToolError';

  const call = (tool, args = {}) => {
    const promise = new Call((resolve, reject) => {
      tell('call', toJson(args) ?? 'null', tool);
      waiting.push({ resolve, reject, error: new ToolError(), promise: () => promise });
    });
    return promise;
  };
  globalThis.tools = new Proxy({}, {
    get: (_target, tool) =>
      typeof tool === 'string' && tool !== 'then' && tool !== 'toJSON'
        ? (args) => call(tool, args)
        : undefined,
  });

  // It throws away the promises of its callback, and the engine tells of no unheard rejection.
  const watch = (promise) => {
    const rejection = {};
    promise.catch((error) => rejections.add(Object.assign(rejection, { error })));
    // Both await and then read this.
    Reflect.defineProperty(promise, 'constructor', { get: () => (rejection.isHeeded = true, Promise) });
  };
  const watching = (visit) => function (item, key, all) {
    const result = visit.call(this, item, key, all);
    if (result instanceof Promise && !(result instanceof Call)) watch(result);
  };
  for (const { prototype } of [Array, Map, Set]) {
    const { forEach: native } = prototype;
    prototype.forEach = function forEach(visit, self = undefined) {
      native.call(this, typeof visit === 'function' ? watching(visit) : visit, self);
    };
  }

  const log = (...values) => void tell('log', values.map(show).join(' '));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log, table: log, dir: log };

  const showThrown = (error) => {
    try {
      return show(error);
    } catch {
      return 'a value that cannot be shown';
    }
  };
  const fail = (error) => {
    if (error instanceof ToolError) return tell('throw', describe(error), error.stack);
    tell('throw', showThrown(error), error instanceof Error ? error.stack : '');
  };
  const describe = ({ tool, call_id, code, message }) =>
    tool + ' (' + call_id + ') failed with ' + code + ': ' + message;

  return {
    begin(json) {
      let a, b, c, d;
      [mark, a, b, c, d] = parse(json);
      // The generator is sfc32.
      Math.random = () => {
        const sum = (a + b + d++) | 0;
        [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0];
        return (sum >>> 0) / 2 ** 32;
      };
    },
    followBlock(block) {
      this.follow(block.then(({ value }) =>
        value instanceof Promise && !(value instanceof Call) ? value : undefined));
    },
    follow(main) {
      main.then((value) => {
        hasReturned = true;
        tell('return', value === undefined ? '' : show(value));
      }).catch(fail);
    },
    answer(json) {
      const { value, error: failure } = json.includes(mark) ? parse(json, revive) : parse(json);
      const { resolve, reject, error, promise } = waiting.shift();
      if (value) return resolve(value);
      failures.push({ error, promise, isLate: hasReturned });
      reject(Object.assign(error, failure));
    },
    end() {
      const dropped = new Set([...rejections].filter((it) => !it.isHeeded).map((it) => it.error));
      for (const { error, promise, isLate } of failures) {
        if (dropped.delete(error) || isLate || !promise().isHeeded) tell('unheeded', describe(error));
      }
      for (const error of dropped) tell('unheeded', 'a callback of forEach threw ' + showThrown(error));
    },
  };
}`;
