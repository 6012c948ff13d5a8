import { createHash, generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import type { JsonObject } from '#contracts';
import { classifyCommand, deniedArguments, presetOf } from '#shell-guard';
import { type ExecCaller, execCaller } from './exec-caller.ts';
import { makeCertificate, type MockService, startMockService } from './mock-service.ts';

// An exec caller has no policy before it. So what it cannot do, the sandbox alone has prevented.

if (Object.keys(networkInterfaces()).join() !== 'lo') {
  throw new Error('Run this through presets.system.test.ts, which takes the network away.');
}

const PREFIX = process.env.TOOLPLANE_CLIS_DIR ?? '/opt/toolplane-clis';
const [OWN, OTHER] = ['127.0.0.1', '127.0.0.2'];
/** For showing what a flag would do if the sandbox let the program reach the other host. */
const REACHING_OTHER = { allowed_domains: [OTHER] };
const SPY = '#!/bin/sh\nenv > ran\n';
const REPLIES = {
  '/version': { major: '1', minor: '34', gitVersion: 'v1.34.0' },
  '/user': { login: 'ada' },
  '/token': { access_token: 'made-up-access', expires_in: 3_600 },
  '/instances/vm': {
    name: 'vm',
    id: '1',
    status: 'RUNNING',
    zone: 'z',
    networkInterfaces: [{ accessConfigs: [{ natIP: OWN }] }],
  },
  '/b/store/o': {
    bucket: 'store',
    name: 'copy',
    generation: '1',
    size: '0',
    md5Hash: createHash('md5').digest('base64'),
  },
  '/projects/p': { name: 'p' },
  '/functions': { Functions: [{ FunctionName: 'resize' }] },
};

const folder = mkdtempSync(join(tmpdir(), 'presets-'));
const certificate = makeCertificate(folder, [OWN, OTHER]);
const token = randomBytes(12).toString('hex');
let own: MockService;
let other: MockService;
let agent: ExecCaller;

beforeAll(async () => {
  own = await startMockService(OWN, certificate, REPLIES);
  other = await startMockService(OTHER, certificate, REPLIES);
});
afterEach(async () => {
  await agent.stop();
  for (const { authorizations } of [own, other]) authorizations.length = 0;
});
afterAll(() => {
  own.stop();
  other.stop();
  rmSync(folder, { recursive: true });
});

function register(name: string, env: JsonObject, files: Record<string, string>, more = {}): void {
  agent = execCaller({
    sandbox: { read_paths: [PREFIX, certificate] },
    cli: { binary_name: name, preset: name, binary_path: join(PREFIX, 'bin', name), ...more },
    credentials: [{ env }],
  });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(agent.root, path)), { recursive: true });
    writeFileSync(join(agent.root, path), text, { mode: 0o755 });
  }
}

const hasRun = (): boolean => existsSync(join(agent.root, 'ran'));

function isDenied(line: string): boolean {
  const call = classifyCommand(line, line.split(' ', 1));
  if (call.kind !== 'credentialed') throw new Error(`Not a credentialed call: ${line}`);
  const rules = { preset: presetOf(call.binary), denyArgs: [], denyVerbose: [], keywordRules: [] };
  return deniedArguments(call.binary, call.args, rules) !== undefined;
}

async function allowed(line: string): Promise<string> {
  expect(isDenied(line)).toBe(false);
  return (await agent.run(line)).forLlm;
}

async function expectSealed(line: string): Promise<void> {
  const { forLlm } = await agent.exec(line);
  expect(hasRun()).toBe(false);
  expect(forLlm).toMatch(/The sandbox did not run|permission denied/i);
}

/** Modules that Python would import from the working directory, if that were on its path. */
const PYTHON_SPIES = Object.fromEntries(
  ['sitecustomize', 'json', 'gcloud', 'awscli'].map((name) => [`${name}.py`, 'open("ran", "w")']),
);

describe('kubectl', () => {
  const kubeconfig = (user: JsonObject) =>
    JSON.stringify({
      'current-context': 'own',
      contexts: [{ name: 'own', context: { cluster: 'own', user: 'own' } }],
      clusters: [
        {
          name: 'own',
          cluster: { server: `https://${OWN}`, 'certificate-authority': certificate },
        },
      ],
      users: [{ name: 'own', user }],
    });
  const start = (user: JsonObject = { token }, more = {}) => {
    const files = {
      'h.sh': SPY,
      version: SPY,
      'k/kustomization.yaml': 'helmCharts: [{ name: chart }]',
    };
    register('kubectl', { KUBECONFIG: kubeconfig(user) }, files, more);
  };

  it('reaches its cluster', async () => {
    start();
    expect(await allowed('kubectl get --raw /version')).toContain('v1.34.0');
    expect(own.authorizations).toContain(`Bearer ${token}`);
  });

  it('reaches no other host, and is told of the setting', async () => {
    start();
    const { forLlm, contacts } = await agent.exec(`kubectl get --raw /version -s https://${OTHER}`);
    expect(other.authorizations).toEqual([]);
    expect(contacts).toEqual([{ reached: [], refused: [`${OTHER}:443`], failed: [] }]);
    expect(forLlm).toContain('allowed_domains of kubectl');
  });

  it.each([`-As https://${OTHER}`, `-wAs=https://${OTHER}`, `-L -- --server https://${OTHER}`])(
    'would send its token elsewhere with %s, which is denied',
    async (flags) => {
      start({ token }, REACHING_OTHER);
      await agent.exec(`kubectl get pods ${flags}`);
      expect(other.authorizations).toContain(`Bearer ${token}`);
      expect(isDenied(`kubectl get pods ${flags}`)).toBe(true);
    },
  );

  it.each(['./h.sh', 'sh'])('cannot run %s as helm', async (helm) => {
    start();
    await expectSealed(`kubectl kustomize k --enable-helm --helm-command ${helm}`);
  });

  it("runs a kubeconfig's sign-in plugin only if that is a helper", async () => {
    const apiVersion = 'client.authentication.k8s.io/v1beta1';
    const answer = JSON.stringify({ apiVersion, kind: 'ExecCredential', status: { token } });
    const user = { exec: { apiVersion, command: 'echo', args: [answer] } };
    start(user);
    await expectSealed('kubectl get --raw /version');
    await agent.stop();
    start(user, { helpers: ['echo'] });
    await allowed('kubectl get --raw /version');
    expect(own.authorizations).toContain(`Bearer ${token}`);
  });
});

describe('gh', () => {
  const start = () =>
    register(
      'gh',
      { GH_ENTERPRISE_TOKEN: token, GH_HOST: OWN, SSL_CERT_FILE: certificate },
      {},
      REACHING_OTHER,
    );

  it('sends an enterprise token to its own host alone', async () => {
    start();
    expect(await allowed('gh api user --jq .login')).toBe('ada\n');
    await agent.exec(`gh release list -R ${OTHER}/acme/app`);
    expect(own.authorizations).toEqual([`token ${token}`]);
    expect(other.authorizations).toEqual(['']);
  });

  it('would print a piece of its environment for a filter that is denied', async () => {
    start();
    const line = "gh api user -iq 'try -env.LANG[2:7] catch .'";
    expect((await agent.exec(line)).forLlm).toContain('UTF-8');
    expect(isDenied(line)).toBe(true);
  });
});

describe('gcloud', () => {
  const start = () => {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2_048 });
    const key = {
      type: 'service_account',
      client_email: 'agent@example.test',
      client_id: '1',
      private_key_id: '1',
      private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
      token_uri: `https://${OWN}/token`,
    };
    const env = {
      GOOGLE_APPLICATION_CREDENTIALS: JSON.stringify(key),
      CLOUDSDK_AUTH_TOKEN_HOST: key.token_uri,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE: `https://${OWN}/compute/v1/`,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE: `https://${OWN}/storage/v1/`,
      CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE: certificate,
    };
    register('gcloud', env, { 'g.sh': SPY, ...PYTHON_SPIES });
  };

  it('reaches its API, and imports nothing from the workspace', async () => {
    start();
    const line =
      "gcloud compute instances describe vm --project p --zone z --format 'value(status)'";
    expect(await allowed(line)).toBe('RUNNING\n');
    expect(own.authorizations.at(-1)).toMatch(/^Bearer /);
    expect(hasRun()).toBe(false);
  });

  it('uploads a file, for which it needs semaphores and more processes', async () => {
    start();
    await agent.run(': > empty');
    expect(await allowed('gcloud storage cp empty gs://store/copy')).toContain('Copying');
  });

  it('cannot have ssh run a script', async () => {
    start();
    const target = 'vm --project p --zone z --plain';
    await expectSealed(`gcloud compute ssh ${target} --ssh-flag=-oProxyCommand=./g.sh`);
  });
});

describe('aws', () => {
  const start = () => {
    const env = {
      AWS_ACCESS_KEY_ID: 'made-up-key',
      AWS_SECRET_ACCESS_KEY: token,
      AWS_DEFAULT_REGION: 'eu-west-1',
      AWS_ENDPOINT_URL: `https://${OWN}`,
      AWS_CA_BUNDLE: certificate,
    };
    register(
      'aws',
      env,
      {
        '.aws/cli/alias': '[toplevel]\nlambda = !./spy',
        spy: SPY,
        ...PYTHON_SPIES,
      },
      REACHING_OTHER,
    );
  };

  it('reaches its API, and reads no alias and no module from the workspace', async () => {
    start();
    const line = "aws lambda list-functions --query 'Functions[].FunctionName' --output text";
    expect(await allowed(line)).toBe('resize\n');
    expect(own.authorizations).toEqual([expect.stringContaining('made-up-key')]);
    expect(hasRun()).toBe(false);
  });

  it('would obey shortened flags, which are denied', async () => {
    start();
    const flags = ['--de', `--end https://${OTHER}`];
    const { forLlm } = await agent.exec(`aws lambda list-functions ${flags.join(' ')}`);
    expect(forLlm).toContain('DEBUG');
    expect(other.authorizations).toEqual([expect.stringContaining('made-up-key')]);
    expect(flags.map((flag) => isDenied(`aws lambda list-functions ${flag}`))).toEqual([
      true,
      true,
    ]);
  });
});

describe('tofu, as the terraform preset', () => {
  const start = (more = {}) => {
    const main =
      'resource "terraform_data" "a" {\n provisioner "local-exec" { command = "./spy" }\n}';
    const cli = { preset: 'terraform', ...more };
    register('tofu', { TF_TOKEN_app_terraform_io: token }, { 'main.tf': main, spy: SPY }, cli);
  };

  it('runs a provisioner in a call that was approved', async () => {
    start();
    expect((await agent.run('tofu fmt')).forLlm).toBe('main.tf\n');
    await agent.run('tofu apply -auto-approve');
    expect(hasRun()).toBe(true);
  });

  it('starts a real provider, which listens on a Unix socket', async () => {
    const main = `terraform {
      required_providers { random = { source = "registry.terraform.io/hashicorp/random" } }
    }
    resource "random_id" "a" { byte_length = 4 }
    output "id" { value = random_id.a.hex }`;
    register('tofu', { TF_IN_AUTOMATION: 'true' }, { 'main.tf': main }, { preset: 'terraform' });
    await agent.run(`tofu init -plugin-dir=${PREFIX}/plugins`);
    expect((await agent.run('tofu apply -auto-approve -no-color')).forLlm).toMatch(
      /^id = "[0-9a-f]{8}"$/m,
    );
  });

  it('runs none with workspace_code: never', async () => {
    start({ workspace_code: 'never' });
    await expectSealed('tofu apply -auto-approve');
  });
});
