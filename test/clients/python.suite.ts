// The Python client's checks, its own tests, and its wheel. Its driver plays the scenarios.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { PACKAGE_ROOT, VERSION } from '#contracts';
import { PYTHON } from '#testing';
import { startResponsesModel } from './responses-model.ts';
import { DRAW, PNG, type Stage } from './stage.ts';

const CLIENT = path.join(PACKAGE_ROOT, 'clients/python');
const EXAMPLES = path.join(PACKAGE_ROOT, 'examples/python');
const RUN_MS_MAX = 280_000;
const TEST_MS_MAX = RUN_MS_MAX + 20_000;

export function describePython(stage: Stage) {
  let folder: string;
  beforeAll(() => void (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-python-'))));
  afterAll(() => fs.rmSync(folder, { recursive: true, force: true }));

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
      execFile(python, args, { cwd, env, timeout: RUN_MS_MAX }, (error, output) =>
        error ? reject(new Error(`${error.message}\n${output}`)) : resolve(output),
      );
    });
  }

  const everything = ['--config', 'pyproject.toml', CLIENT, EXAMPLES];
  const forOpenAi = ['--python-executable', PYTHON.openaiAgents, '--python-version', '3.12'];

  it.each([
    ['ruff check', everything, 'All checks passed'],
    ['ruff format --check', everything, 'already formatted'],
    ['mypy src --exclude openai_agents', [], 'Success'],
    ['mypy src/toolplane/openai_agents.py', forOpenAi, 'Success'],
  ])(
    'passes %s',
    async (command, args, verdict) =>
      expect(await run(PYTHON.langchain, ['-m', ...command.split(' '), ...args])).toContain(
        verdict,
      ),
    TEST_MS_MAX,
  );

  it.each([
    ['--ignore tests/test_openai_agents.py', PYTHON.langchain],
    ['tests/test_openai_agents.py', PYTHON.openaiAgents],
  ])(
    'passes pytest %s',
    async (files, python) => {
      const env = { ...PYTHON.env, PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' };
      const output = await run(python, ['-m', 'pytest', '-q', ...files.split(' ')], CLIENT, env);
      expect(output).toMatch(/^\d+ passed in/m);
    },
    TEST_MS_MAX,
  );

  describe('its wheel, installed outside the checkout', () => {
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
