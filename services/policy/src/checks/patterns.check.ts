import { isIP } from 'node:net';
import { RE2JS } from 're2js';
import type { CliGrant, Path, Problem, SecureCliConfig } from '#config';
import { messageOf } from '#contracts';
import { policiesOf, type Proposal } from './check.ts';

export function* checkPatterns({ snapshot }: Proposal): Generator<Problem> {
  for (const cli of snapshot.config.secure_cli) {
    const path = ['secure_cli', cli.binary_name];
    yield* checkDenials(path, cli);
    for (const grant of cli.grants) yield* checkDenials([...path, 'grants', grant.agent_id], grant);
  }
  for (const [path, policy] of policiesOf(snapshot)) {
    for (const { id, arg_positions, subcommands } of policy.command_keyword_allowlist) {
      if (arg_positions.length === 0 || subcommands.length > 0) continue;
      const message = 'counts from a subcommand, so the rule needs subcommands';
      yield { path: [...path, 'command_keyword_allowlist', id, 'arg_positions'], message };
    }
  }
  for (const [index, entry] of snapshot.config.network.allow_private.entries()) {
    const message = 'must be a host, an address or a range such as 10.0.0.0/8';
    if (!isHostOrRange(entry)) yield { path: ['network', 'allow_private', String(index)], message };
  }
}

function* checkDenials(path: Path, owner: SecureCliConfig | CliGrant): Generator<Problem> {
  for (const list of ['deny_args', 'deny_verbose'] as const) {
    for (const [index, pattern] of (owner[list] ?? []).entries()) {
      try {
        RE2JS.compile(pattern);
      } catch (error) {
        const message = `is not an RE2 pattern: ${messageOf(error)}`;
        yield { path: [...path, list, String(index)], message };
      }
    }
  }
}

function isHostOrRange(entry: string): boolean {
  if (!entry.includes('/'))
    return isIP(entry.replace(/^\[(.*)]$/, '$1')) !== 0 || !/[\s,:]/.test(entry);
  const [, address = '', bits] = /^(.*)\/(\d+)$/.exec(entry) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}
