import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { PACKAGE_ROOT, VERSION } from '#contracts';
import { startFaultProxy } from './fault-proxy.ts';
import { startResponsesModel } from './responses-model.ts';
import { DRAW, mark, PNG, type Stage } from './stage.ts';

const inCheckout = (file: string) => path.join(PACKAGE_ROOT, file);
const COMPILER = inCheckout('node_modules/typescript-native/bin/tsc');
const EXAMPLES = fs.readdirSync(inCheckout('examples/typescript'));
const FOR_EXAMPLES = ['@ai-sdk', '@langchain', '@openai', '@types', 'ai', 'langchain'];

/** @toolplane/client as a user gets it: packed, and installed outside the checkout. */
export function describeTypeScriptPackage(stage: Stage) {
  let project: string;
  const at = (file: string) => path.join(project, file);

  async function run([program, ...words]: string[], env = {}) {
    const options = { cwd: project, env: { ...process.env, ...env } };
    const explain = ({ message, stdout }) => Promise.reject(new Error(`${message}\n${stdout}`));
    return (await promisify(execFile)(program!, words, options).catch(explain)).stdout.trim();
  }
  const node = (words: string[], env = {}) => run([process.execPath, ...words], env);
  const compile = (...words: string[]) =>
    node([COMPILER, '--strict', '--module', 'nodenext', ...words]);

  beforeAll(async () => {
    project = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-client-'));
    fs.writeFileSync(at('package.json'), '{ "type": "module" }');
    const tarball = await run([
      'npm',
      'pack',
      '--ignore-scripts',
      inCheckout('clients/typescript'),
    ]);
    await run(['npm', 'install', '--offline', '--no-audit', `./${tarball}`]);
  });
  afterAll(() => fs.rmSync(project, { recursive: true }));

  it("is one package of under 1 MB on disk, with Toolplane's version", async () => {
    const { packages } = JSON.parse(fs.readFileSync(at('package-lock.json'), 'utf8'));
    expect(Object.keys(packages)).toEqual(['', 'node_modules/@toolplane/client']);
    expect(packages['node_modules/@toolplane/client'].version).toBe(VERSION);
    expect(parseInt(await run(['du', '-sk', 'node_modules'])) * 1024).toBeLessThan(1_000_000);
  });

  it('has types that need no other package, and names the one that NATS needs', async () => {
    const program = `import { connect, type CallResult, messageOf } from '@toolplane/client';
      // @ts-expect-error This is an error only if the types were found.
      type Missing = CallResult['no_such_field'];
      console.log(await connect({ key: 'key', nats: { servers: '127.0.0.1:1' } }).catch(messageOf));`;
    fs.writeFileSync(at('typed.ts'), program);
    await compile('typed.ts');
    expect(await node(['typed.js'])).toMatch(/^For NATS, install @nats-io\/transport-node/);
  });

  it('calls, retries and moves files with nothing that only Node has', async () => {
    const natsUrl = stage.plane.servers.nats.url;
    const proxy = await startFaultProxy({ httpUrl: () => stage.httpUrl, natsUrl });
    proxy.plan('tools.batch', 'lost reply');
    const given = [
      { url: proxy.httpUrl, key: stage.key },
      stage.newContext(),
      [mark(), { tool: DRAW }],
    ];
    const program = `import { connect, stringifyJson } from './node_modules/@toolplane/client/dist/index.js';
      const [options, context, calls] = ${JSON.stringify(given)};
      const plane = await connect(options);
      await plane.upload('marks', 'a', context);
      const [, drawn] = await plane.batch(calls, context);
      export default [
        typeof process + typeof Buffer,
        new TextDecoder().decode(await plane.download('marks', context)),
        (await plane.view(drawn, context)).images[0].data,
        stringifyJson(2n ** 64n),
      ];`;
    fs.writeFileSync(at('web.js'), program);
    const words = [
      '--experimental-vm-modules',
      inCheckout('test/clients/without-node.mjs'),
      'web.js',
    ];
    const printed = await node(words).finally(proxy.stop);
    expect(JSON.parse(printed)).toEqual(['undefinedundefined', 'a#', PNG, `${2n ** 64n}`]);
  });

  describe('examples/typescript', () => {
    const write = { tool: 'write_file', args: { path: 'hello.txt', content: 'Hello, world' } };
    const read = { tool: 'read_file', args: { path: 'hello.txt' } };
    let model: Awaited<ReturnType<typeof startResponsesModel>>;

    beforeAll(async () => {
      model = await startResponsesModel(() => [[write], [read]]);
      for (const name of FOR_EXAMPLES) {
        fs.symlinkSync(inCheckout(`node_modules/${name}`), at(`node_modules/${name}`));
      }
      fs.cpSync(inCheckout('examples/typescript'), project, { recursive: true });
      await compile('--skipLibCheck', '--types', 'node', ...EXAMPLES);
    });
    afterAll(() => model.stop());

    it.each(EXAMPLES)('%s runs', async (name) => {
      const context = { agent_id: 'default', user_id: 'ada' };
      await stage.ask('tools.call', { ...write, args: { ...write.args, content: '' }, context });
      const env = {
        TOOLPLANE_URL: stage.httpUrl,
        TOOLPLANE_KEY: stage.key,
        OPENAI_BASE_URL: model.baseUrl,
        OPENAI_API_KEY: 'none',
        OPENAI_AGENTS_DISABLE_TRACING: '1',
        LANGSMITH_TRACING: 'false',
        LANGCHAIN_TRACING_V2: 'false',
      };
      expect(await node([name.replace(/ts$/, 'js')], env)).toContain('Hello, world');
    });
  });
}
