// The Python client's checks, its own tests, and its wheel. Its driver plays the scenarios.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { PACKAGE_ROOT, VERSION } from '#contracts';
import { PYTHON } from '#testing';
import { resolveProgram } from '../../libs/local-servers/src/programs/program-resolver.ts';
import { startResponsesModel } from './responses-model.ts';
import { DRAW, PNG, type Stage } from './stage.ts';

const CLIENT = path.join(PACKAGE_ROOT, 'clients/python');
const EXAMPLES = path.join(PACKAGE_ROOT, 'examples/python');
const RUN_MS_MAX = 280_000;
const TEST_MS_MAX = RUN_MS_MAX + 20_000;

const EVERYTHING = ['--config', 'pyproject.toml', CLIENT, EXAMPLES];
const FOR_OPENAI = ['--python-executable', PYTHON.openaiAgents, '--python-version', '3.12'];
const PASSED = /^\d+ passed in/m;

type Check = [python: string, command: string, args: string[], verdict: string | RegExp];

const CHECKS: Check[] = [
  [PYTHON.langchain, 'ruff check', EVERYTHING, 'All checks passed'],
  [PYTHON.langchain, 'ruff format --check', EVERYTHING, 'already formatted'],
  [PYTHON.langchain, 'mypy src --exclude openai_agents', [], 'Success'],
  [PYTHON.langchain, 'mypy src/toolplane/openai_agents.py', FOR_OPENAI, 'Success'],
  [PYTHON.langchain, 'pytest -q --ignore tests/test_openai_agents.py', [], PASSED],
  [PYTHON.openaiAgents, 'pytest -q tests/test_openai_agents.py', [], PASSED],
];

/** Call it outside any `describe`, so that its checks start with the file. */
export function describePython(stage: Stage) {
  const ending = new AbortController();
  let folder: string;
  beforeAll(() => void (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-python-'))));
  afterAll(() => {
    ending.abort();
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });

  /** Resolves to the output. Nothing else is inherited, so no key or tracing of a framework is. */
  function run(python: string, args: string[], cwd = CLIENT, more: object = PYTHON.env) {
    const env = {
      HOME: folder,
      TOOLPLANE_URL: stage.httpUrl,
      TOOLPLANE_KEY: stage.key,
      TOOLPLANE_ADMIN_KEY: stage.plane.masterKey,
      TOOLPLANE_NATS_URL: stage.plane.servers.nats.url,
      ...more,
    };
    return new Promise<string>((resolve, reject) => {
      execFile(
        python,
        args,
        { cwd, env, timeout: RUN_MS_MAX, signal: ending.signal },
        (error, output) =>
          error ? reject(new Error(`${error.message}\n${output}`)) : resolve(output),
      );
    });
  }

  async function check([python, command, args]: Check) {
    const { path: program } = await resolveProgram('nats', {});
    const env = {
      ...PYTHON.env,
      PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
      TOOLPLANE_NATS_PROGRAM: program,
    };
    return run(python, ['-m', ...command.split(' '), ...args], CLIENT, env);
  }

  // One after another, on the core that the tests before these leave idle.
  const outputs = new Map<string, Promise<string>>();
  beforeAll(() => {
    let last = Promise.resolve('');
    for (const each of CHECKS) {
      const output = last.then(() => check(each));
      outputs.set(each[1], output);
      last = output.catch(String);
    }
  });

  describe('toolplane for Python', () => {
    it.each(CHECKS.map(([, command, , verdict]) => [command, verdict] as const))(
      'passes %s',
      async (command, verdict) => expect(await outputs.get(command)).toMatch(verdict),
      TEST_MS_MAX,
    );
  });

  describe('the wheel for Python, installed outside the checkout', () => {
    const write = { tool: 'write_file', args: { path: 'hello.txt', content: 'Hello, world' } };
    const read = { tool: 'read_file', args: { path: 'hello.txt' } };
    let model: Awaited<ReturnType<typeof startResponsesModel>>;
    let site: string;

    beforeAll(async () => {
      model = await startResponsesModel(() => [[write], [read], [{ tool: DRAW }]]);
      const wheel = `${folder}/toolplane-${VERSION}-py3-none-any.whl[langchain]`;
      const python = (...args: string[]) => run(PYTHON.langchain, ['-m', ...args], CLIENT, {});
      await python('hatchling', 'build', '--target', 'wheel', '--directory', folder);
      await python('pip', 'install', '--no-index', '--user', wheel);
      site = (await python('site', '--user-site')).trim();
      fs.cpSync(EXAMPLES, folder, { recursive: true });
    });
    afterAll(() => model.stop());

    it('says that it is typed', () => {
      expect(fs.readdirSync(path.join(site, 'toolplane'))).toContain('py.typed');
    });

    it.each(fs.readdirSync(EXAMPLES).filter((name) => name.endsWith('.py')))(
      'runs examples/python/%s',
      async (name) => {
        const python = name.includes('openai_agents') ? PYTHON.openaiAgents : PYTHON.langchain;
        const env = {
          PYTHONPATH: site,
          OPENAI_BASE_URL: model.baseUrl,
          OPENAI_API_KEY: 'none',
          OPENAI_AGENTS_DISABLE_TRACING: '1',
        };
        expect(await run(python, [name], folder, env)).toContain('Hello, world');
        const shown = model.seen.splice(0).at(-1)?.input.at(-1).output[1];
        const image = { type: 'input_image', image_url: `data:image/png;base64,${PNG}` };
        expect(shown).toEqual(name === 'plain.py' ? undefined : image);
      },
    );
  });
}
