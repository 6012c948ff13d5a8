import { KIB, limitsOf, list, sized, text } from './limit.ts';
import type { Stage } from './stage.ts';

export function administrationLimits(stage: Stage) {
  const tenant = (config: object) => stage.dryRun({ tenants: { trial: config } });
  const agents = (count: number, agent = {}) =>
    Object.fromEntries(list(count, (index) => [`agent${index}`, agent]));

  const configuration = limitsOf('configuration.md');
  configuration.atMost('1 to 63 letters', 63, /^bad_request.*63/, (n) =>
    stage.dryRun({ tenants: { [text(n)]: {} } }),
  );
  configuration.atMost('up to 255 bytes', 255, /^bad_request.*255/, (n) =>
    tenant({ agents: { [text(n)]: {} } }),
  );
  /** The refusal of a first try says how much the defaults add. */
  const filledTo = async (bytes: number, make: (padding: string) => Promise<any>) => {
    const { error } = await make(text(bytes));
    return make(text(2 * bytes - Number(/takes (\d+) bytes/.exec(error.message)![1])));
  };
  configuration.atMost('600 KiB', 600 * KIB, /limit is 614400/, (n) =>
    filledTo(n, (PADDING) => tenant({ sandbox: { env: { PADDING } } })),
  );
  configuration.atMost('The platform | 64 KiB', 64 * KIB, /limit is 65536/, (n) =>
    filledTo(n, (PADDING) => stage.dryRun({ sandbox: { env: { PADDING } } })),
  );
  configuration.cutAt('Problems shown at once | 25', 25, async (n) => {
    const { error } = await tenant({ agents: agents(n, { mistake: 1 }) });
    return error.message.match(/is not a known key/g).length;
  });
  limitsOf('limits.md').atMost('at most 30 s', 30_000, /timeout_ms/, (timeout_ms) =>
    tenant({ hooks: [{ name: 'review', timeout_ms }] }),
  );
  const exec = (timeout_seconds: number) => tenant({ settings: { exec: { timeout_seconds } } });
  limitsOf('sandboxes.md').atMost('1 to 3,600', 3_600, /timeout_seconds/, exec);
  limitsOf('sandboxes.md').atLeast('1 to 3,600', 1, /timeout_seconds/, exec);
  limitsOf('custom-tools.md').atMost('1 to 3,600', 3_600, /timeout_seconds/, (timeout_seconds) => {
    const tool = { name: 'greet', description: 'Greets', command: 'ls', timeout_seconds };
    return tenant({ custom_tools: [{ ...tool, parameters: { type: 'object' } }] });
  });

  const { atMost, cutAt } = configuration;
  cutAt('500 changes', 500, async (n) => {
    const { changes } = await stage.dryRun({ tenants: { acme: { agents: agents(n) } } });
    return changes.length;
  });
  cutAt('100 warnings', 100, async (n) => {
    const { warnings } = await tenant({ tools: { deny: list(n, (index) => `absent_${index}`) } });
    return warnings.length;
  });
  atMost('at most 500', 500, /page_size/, (n) => stage.admin('GET', `agents?page_size=${n}`));
  const credential = (user: string, body: object) =>
    stage.admin('PUT', `secure-cli/git/credentials/${user}`, body);
  atMost('20 hosts', 20, /^too_large/, async (n) => {
    let reply;
    for (const host_scope of list(n, (index) => `host${index}.example`))
      reply = await credential('hosts', { credential_type: 'pat', token: 'made-up', host_scope });
    return reply;
  });
  atMost('24 KiB each', 24 * KIB, /^too_large/, (n) =>
    credential(
      'large',
      sized(n, (GIT_TOKEN) => ({ env: { GIT_TOKEN } })),
    ),
  );

  const mcp = limitsOf('mcp.md');
  const request = (body: object) =>
    stage.admin('POST', 'mcp/requests', { server: 'docs', user_id: 'u1', ...body });
  mcp.atMost('200 tools', 200, /^bad_request/, (n) =>
    request({ tool_allow: list(n, (index) => `tool${index}`) }),
  );
  mcp.atMost('2,000 characters', 2_000, /^bad_request/, (n) => request({ reason: text(n) }));
}
