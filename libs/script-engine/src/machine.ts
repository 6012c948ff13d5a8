import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { transform } from 'sucrase';
import { MEMORY_MB_MAX, outOfComputingTime, outOfMemory } from './limits.ts';
import { PRELUDE } from './prelude.ts';
import type { Answer, Ending, Opening, ScriptError, Stimulus, Turn } from './script.types.ts';

interface Memory {
  buffer: ArrayBuffer;
}

/** TypeScript has it only among the browser's types. */
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Memory: new (pages: { initial: number; maximum: number }) => Memory;
};

const PAGES_PER_MB = 16;
/** What the engine was built to start with. */
const MEMORY_MB_FIRST = 16;
const STACK_BYTES_MAX = 1024 * 1024;
/** The arguments of the calls that have had no answer, which the gateway holds. */
const WAITING_CHARACTERS_MAX = 16 * 2 ** 20;
const MESSAGE_CHARACTERS_MAX = 3_000;
const UNHEEDED_MAX = 10;
const FILE = 'script.js';
const LINES = /(?<=script\.js:)\d+/g;
const HEAD = 'async () => ';
/** QuickJS's JS_EVAL_FLAG_ASYNC. */
const WITH_TOP_LEVEL_AWAIT = 1 << 7;
const CALLERS_MAX = 3;

const STUCK: ScriptError = {
  code: 'tool_failed',
  message: 'It waits for a promise that nothing will settle.',
};

const wasmPath = createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm');
const wasmModule = await WebAssembly.compile(await readFile(wasmPath));

/** One script's engine, in a memory of its own that no other script ever sees. */
export class Machine {
  private readonly guest: QuickJSHandle;
  private opening!: Opening;
  private mark = '';
  private turn!: Turn;
  private readonly waiting: number[] = [];
  private waitingCharacters = 0;
  private callCount = 0;
  private loggedCharacters = 0;
  private spentMs = 0;
  private stopsAtMs = Infinity;
  private readonly outcome: Ending = {};

  static async create(): Promise<Machine> {
    const wasmMemory = new WebAssembly.Memory({
      initial: MEMORY_MB_FIRST * PAGES_PER_MB,
      maximum: MEMORY_MB_MAX * PAGES_PER_MB,
    });
    const build = newVariant(variant as unknown as QuickJSSyncVariant, { wasmModule, wasmMemory });
    const engine = await newQuickJSWASMModuleFromVariant(build);
    return new Machine(engine.newContext(), wasmMemory);
  }

  private constructor(
    private readonly context: QuickJSContext,
    private readonly memory: Memory,
  ) {
    context.runtime.setMaxStackSize(STACK_BYTES_MAX);
    context.runtime.setInterruptHandler(() => this.mustStop());
    const read = (json: QuickJSHandle): string => String(JSON.parse(context.getString(json)));
    const send = context.newFunction('send', (kind, text, detail) =>
      this.hear(context.getString(kind), read(text), read(detail)),
    );
    const prelude = context.evalCode(PRELUDE, 'prelude.js', { type: 'global' }).unwrap();
    this.guest = context.callFunction(prelude, context.undefined, send).unwrap();
  }

  /** Runs the script until it waits or ends. Calls that it left behind are seen through. */
  take(stimulus: Stimulus): Turn {
    const startMs = performance.now();
    const turn: Turn = (this.turn = { calls: [], logs: [], hasReadClock: false, spentMs: 0 });
    // The engine has no other clock, and its thread no other work.
    Date.now = (): number => {
      turn.hasReadClock = true;
      return stimulus.nowMs;
    };
    if ('opening' in stimulus) this.opening = stimulus.opening;
    this.stopsAtMs = startMs + this.opening.limits.cpuMs - this.spentMs;
    const { outcome } = this;
    try {
      if ('opening' in stimulus) this.begin();
      else this.answer(stimulus.answer);
      this.context.runtime.executePendingJobs().unwrap();
      if (this.waiting.length === 0 && !outcome.error) this.invoke('end');
    } catch (error) {
      this.crash(error as Error);
    }
    turn.spentMs = this.spentMs += performance.now() - startMs;
    this.mustStop();
    if (this.waiting.length === 0 && outcome.value === undefined) outcome.error ??= STUCK;
    if (outcome.error) return { ...turn, calls: [], ending: { error: outcome.error } };
    return this.waiting.length === 0 ? { ...turn, ending: outcome } : turn;
  }

  private begin(): void {
    const { code, seed } = this.opening;
    const bytes = createHash('sha256').update(seed).digest();
    this.mark = `bigint-${bytes.toString('hex', 16)}:`;
    const state = [0, 4, 8, 12].map((at) => bytes.readInt32LE(at));
    // Neither the wrapping nor taking out the types moves a line.
    const wrapped = transform(`${HEAD}{${code.replace(/^\uFEFF?#!/, '//')}\n}`, {
      transforms: ['typescript'],
      disableESTransforms: true,
      keepUnusedImports: true,
    }).code;
    const { context } = this;
    this.invoke('begin', context.newString(JSON.stringify([this.mark, ...state])));
    // Without a return of its own, it runs as a block, whose last value may be that of `main()`.
    const block = context.evalCode(wrapped.slice(HEAD.length), FILE, WITH_TOP_LEVEL_AWAIT);
    if (!block.error) return this.invoke('followBlock', block.value);
    const main = context.evalCode(wrapped, FILE, { type: 'global' }).unwrap();
    this.invoke('follow', context.callFunction(main, context.undefined).unwrap());
  }

  private answer(answer: Answer): void {
    this.waitingCharacters -= this.waiting.shift() ?? 0;
    const json = JSON.stringify(answer, (_key, value: unknown) =>
      typeof value === 'bigint' ? `${this.mark}${value}` : value,
    );
    this.context.newString(json).consume((text) => this.invoke('answer', text));
  }

  private invoke(method: string, ...args: QuickJSHandle[]): void {
    this.context.callMethod(this.guest, method, args).unwrap().dispose();
  }

  private hear(kind: string, marked: string, detail: string): void {
    const { outcome } = this;
    // Where a limit stopped it shows in what it throws afterwards.
    if (outcome.error && kind === 'throw') outcome.error.line ??= linesIn(detail)[0];
    if (outcome.error) return;
    const text = marked.includes(this.mark)
      ? marked.replace(new RegExp(`"${this.mark}(-?\\d+)"`, 'g'), '$1')
      : marked;
    // One character more than can be shown tells the gateway that there was more.
    const room = this.opening.limits.outputCharactersMax + 1;
    if (kind === 'call') this.request(detail, text);
    else if (kind === 'return') outcome.value = text.slice(0, room);
    else if (kind === 'throw') this.fail('tool_failed', text, linesIn(detail));
    else if (kind === 'unheeded') {
      outcome.unheeded ??= [];
      if (outcome.unheeded.length < UNHEEDED_MAX) outcome.unheeded.push(shortened(text));
    } else if (this.loggedCharacters <= room) {
      this.turn.logs.push(text.slice(0, room));
      this.loggedCharacters += text.length + 1;
    }
  }

  private request(tool: string, args: string): void {
    const { callsMax } = this.opening.limits;
    const size = tool.length + args.length;
    this.callCount += 1;
    this.waitingCharacters += size;
    this.waiting.push(size);
    this.turn.calls.push({ tool, args });
    if (this.callCount > callsMax) {
      this.fail('too_large', `It passed its limit of ${callsMax} calls.`);
    } else if (this.waitingCharacters > WAITING_CHARACTERS_MAX) {
      const limit = `${WAITING_CHARACTERS_MAX / 2 ** 20} MiB`;
      this.fail('too_large', `Its waiting calls passed the limit of ${limit} of arguments.`);
    }
  }

  private mustStop(): boolean {
    if (performance.now() > this.stopsAtMs) {
      this.outcome.error ??= outOfComputingTime(this.opening.limits);
    }
    return this.outcome.error !== undefined;
  }

  /** For what the script could not catch: a mistake of syntax, a limit, or a fault of the engine. */
  private crash({ name, message, cause, loc }: Error & { loc?: { line: number } }): void {
    const lines = loc ? [loc.line] : linesIn((cause as Error | undefined)?.stack ?? '');
    if (this.outcome.error) this.outcome.error = { line: lines[0], ...this.outcome.error };
    const code = name === 'SyntaxError' ? 'invalid_arguments' : 'tool_failed';
    this.fail(code, `${name}: ${message.replace(/ \(\d+:\d+\)$/, '')}`, lines);
  }

  private fail(
    code: ScriptError['code'],
    message: string,
    [line, ...callers]: number[] = [],
  ): void {
    // With no memory left, the engine cannot even make the error that would say so.
    const isFull = this.memory.buffer.byteLength > 0.9 * MEMORY_MB_MAX * 2 ** 20;
    const isUnexplained = isFull && code === 'tool_failed' && line === undefined;
    this.outcome.error ??=
      isUnexplained || message === 'InternalError: out of memory'
        ? { ...outOfMemory, line }
        : { code, message: shortened(message), line, callers };
  }
}

const linesIn = (stack: string): number[] =>
  [...new Set(stack.match(LINES))].slice(0, 1 + CALLERS_MAX).map(Number);

const shortened = (text: string): string =>
  text.length > MESSAGE_CHARACTERS_MAX
    ? `${text.slice(0, MESSAGE_CHARACTERS_MAX).replace(/\S{0,512}$/, '')}…`
    : text;
