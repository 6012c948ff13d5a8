import type { Path } from '#config';
import { type Actor, Fault, type Resource, type ResourcePage, Resources } from '#contracts';
import type { BridgedWarnings } from '../bridged-warnings.ts';
import type { PageQuery, PolicyClient } from '../kit/index.ts';
import type { RemovalQuery } from './queries.dto.ts';

export interface Removal {
  revision: number;
}

export interface Written extends Resource, Removal {
  warnings: string[];
}

/** Reads and writes any part of the configuration by its path. */
export class ResourceClient {
  constructor(
    private readonly policy: PolicyClient,
    private readonly bridged: BridgedWarnings,
  ) {}

  list(actor: Actor, path: Path, { page_token, page_size }: PageQuery): Promise<ResourcePage> {
    return this.policy.ask(Resources.list, { actor, path: [...path], page_token, page_size });
  }

  read(actor: Actor, path: Path): Promise<Resource> {
    return this.policy.ask(Resources.read, { actor, path: [...path] });
  }

  async write(
    mode: 'put' | 'patch',
    actor: Actor,
    path: Path,
    value: unknown,
    match?: string,
    noneMatch?: string,
  ): Promise<Written> {
    if (value === undefined || value === null) {
      throw new Fault('bad_request', 'This needs a JSON body. For an empty one, send {}.');
    }
    const request = { actor, path: [...path], mode, value, ...conditionsOf(match, noneMatch) };
    const { resource, revision, warnings } = await this.policy.change(Resources.write, request);
    return { ...resource, revision, warnings: [...warnings, ...(await this.bridged.at(path))] };
  }

  async remove(actor: Actor, path: Path, match?: string, query?: RemovalQuery): Promise<Removal> {
    const conditions = { ...conditionsOf(match), if_revision: query?.if_revision };
    const request = { actor, path: [...path], mode: 'delete', ...conditions };
    const { revision } = await this.policy.change(Resources.write, request);
    return { revision };
  }
}

/** Reads a write's If-Match and If-None-Match. */
export function conditionsOf(match = '', noneMatch = ''): { version: string; if_absent: boolean } {
  if (!['', '*'].includes(noneMatch)) {
    throw new Fault('bad_request', 'If-None-Match takes only *. Send a version in If-Match.');
  }
  const version = match.trim().replace(/^(?:W\/)?"(.*)"$/, '$1');
  return { version, if_absent: noneMatch === '*' };
}
