import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, jest } from '@jest/globals';
import { Command } from 'commander';
import { COMMANDS } from '../commands.ts';

interface Sent {
  /** Such as `GET /v1/admin/export?tenant=acme`. */
  line: string;
  origin: string;
  headers: Headers;
  text: string;
}

/** Runs commands in this process. What they would send is kept, and answered from `replies`. */
export function useCommandLine() {
  const cli = {
    folder: '',
    sent: [] as Sent[],
    replies: [] as unknown[],
    out: [] as string[],
    errors: [] as string[],
    write(file: string, content: string | Buffer) {
      const target = path.join(cli.folder, file);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.writeFileSync(target, content);
      return target;
    },
    /** Resolves to the exit status, and rejects with what `toolplane` would report. */
    async run(...words: string[]) {
      const program = new Command().exitOverride().configureOutput({ writeErr: () => undefined });
      for (const register of COMMANDS) register(program);
      try {
        await program.parseAsync(words, { from: 'user' });
        return process.exitCode ?? 0;
      } finally {
        process.exitCode = undefined;
      }
    },
  };

  async function answer(input: string | URL | Request, init?: RequestInit) {
    const request = new Request(input, init);
    const { origin, pathname, search } = new URL(request.url);
    const line = `${request.method} ${pathname}${search}`;
    cli.sent.push({ line, origin, headers: request.headers, text: await request.text() });
    const reply = cli.replies.shift() ?? new Error(`No reply is left for ${line}.`);
    if (reply instanceof Error) throw reply;
    return reply instanceof Response ? reply : Response.json(reply);
  }

  beforeEach(() => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-cli-'));
    Object.assign(cli, { folder, sent: [], replies: [], out: [], errors: [] });
    const TOOLPLANE_KEY = `tp_acme_${'0'.repeat(40)}`;
    jest.replaceProperty(process, 'env', { TOOLPLANE_URL: 'http://127.0.0.1:1/', TOOLPLANE_KEY });
    jest.spyOn(globalThis, 'fetch').mockImplementation(answer);
    jest.spyOn(console, 'log').mockImplementation((line) => void cli.out.push(line));
    jest.spyOn(console, 'error').mockImplementation((line) => void cli.errors.push(line));
    jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  });
  afterEach(() => {
    jest.restoreAllMocks();
    fs.rmSync(cli.folder, { recursive: true });
  });
  return cli;
}
