import { ApiPropertyOptional, IntersectionType } from '@nestjs/swagger';
import { IsInt, IsOptional, IsString, Max, Min } from 'class-validator';

import { own, type Snapshot } from '#config';
import { Fault } from '#contracts';
import { type ScopeKey, scopeKey } from '#knowledge-tools';

import { PageQuery } from '../kit/index.ts';
import { checkId } from '../../calls/identifiers.ts';
import { requireKnownAgent } from '../../hosted/knowledge/reader.ts';

const VERSION_MAX = 2 ** 31 - 1;

/** With none of these, the scope is `shared`: every agent of the tenant. */
export class ScopeQuery {
  @ApiPropertyOptional({ description: 'For this agent alone.' })
  @IsOptional()
  @IsString()
  agent_id?: string;

  @ApiPropertyOptional({ description: 'With agent_id: for this user of it alone.' })
  @IsOptional()
  @IsString()
  user_id?: string;

  @ApiPropertyOptional({ description: "For this team's agents." })
  @IsOptional()
  @IsString()
  team?: string;
}

export class ScopePageQuery extends IntersectionType(ScopeQuery, PageQuery) {}

export class VersionQuery {
  @ApiPropertyOptional({ description: 'Left out: the latest.' })
  @IsOptional()
  @Max(VERSION_MAX)
  @Min(1)
  @IsInt()
  version?: number;
}

export function keyOf(snapshot: Snapshot, corpus: 'vault' | 'graph', query: ScopeQuery): ScopeKey {
  const { agent_id, user_id, team } = query;
  // An unset variable in a script must not widen a private import to everyone.
  if ([agent_id, user_id, team].includes('')) {
    throw new Fault('bad_request', 'agent_id, user_id and team may be left out, but not be empty.');
  }
  if (team && (agent_id ?? user_id))
    throw new Fault('bad_request', 'Give team or agent_id, not both.');
  if (user_id && !agent_id) throw new Fault('bad_request', 'user_id needs an agent_id.');
  if (team && !own(snapshot.config.teams, team)) {
    throw new Fault('not_found', `The tenant ${snapshot.tenant} has no team "${team}".`);
  }
  if (agent_id) requireKnownAgent(snapshot, agent_id);
  checkId('user_id', user_id ?? '');
  return scopeKey(snapshot.tenant, corpus, { agent_id, user_id, team });
}
