import {
  canonicalJson,
  type McpChangeAccepted,
  type McpDefinition,
  type McpServerForgotten,
  type McpTool,
  type McpToolChanged,
  type McpToolsAnnounced,
  ok,
  refuse,
  type Result,
} from '#contracts';
import type { Decider } from '#event-store';
import { bridgedName } from './tool-name.ts';

const REMEMBERED_COUNT_MAX = 10_000;
const ANNOUNCEMENT_BYTES_MAX = 512 * 1024;
const FIELDS = ['description', 'parameters', 'output_schema'] as const;

/** By the server's own names. A withdrawn tool is remembered, so that it cannot shed its pin. */
export type Catalogue = ReadonlyMap<string, McpTool>;

export interface Listing {
  server: string;
  prefix: string;
  pin: boolean;
  definitions: ReadonlyMap<string, McpDefinition>;
  /** False for what one user sees, which says nothing of the tools that it leaves out. */
  isComplete: boolean;
}

export type CatalogueCommand =
  | ({ type: 'report'; otherServersNames: string[] } & Listing)
  | { type: 'accept'; tool: string; digest: string; actor: string }
  | { type: 'forget' };

export type CatalogueEvent =
  | { type: 'tools_announced'; data: McpToolsAnnounced }
  | { type: 'tool_changed'; data: McpToolChanged }
  | { type: 'change_accepted'; data: McpChangeAccepted }
  | { type: 'forgotten'; data: McpServerForgotten };

type Command<Type> = Extract<CatalogueCommand, { type: Type }>;

export const catalogueDecider: Decider<Catalogue, CatalogueCommand, CatalogueEvent> = {
  streamType: 'mcp_server',
  initial: new Map(),
  checkpoints: ['forgotten'],

  decide(command, catalogue) {
    if (command.type === 'report') return report(command, catalogue);
    if (command.type === 'accept') return accept(command, catalogue);
    return ok(catalogue.size > 0 ? [{ type: 'forgotten', data: {} }] : []);
  },

  evolve(catalogue, event) {
    if (event.type === 'forgotten') return new Map();
    if (event.type !== 'tools_announced') return catalogue;
    return new Map([...catalogue, ...catalogueOf(event.data.tools)]);
  },
};

export const catalogueOf = (tools: McpTool[]): Catalogue =>
  new Map(tools.map((tool) => [tool.tool, tool]));

function report(listing: Command<'report'>, catalogue: Catalogue): Result<CatalogueEvent[]> {
  const { server, prefix, pin, definitions } = listing;
  if (new Set([...catalogue.keys(), ...definitions.keys()]).size > REMEMBERED_COUNT_MAX) {
    const advice = 'Remove the server and add it again.';
    return refuse(
      'too_large',
      `It has listed over ${REMEMBERED_COUNT_MAX} tools in all. ${advice}`,
    );
  }
  const keptNames = [...catalogue.values()].filter((it) => it.prefix === prefix);
  const taken = new Set([...listing.otherServersNames, ...keptNames.map(({ name }) => name)]);
  const changes: CatalogueEvent[] = [];
  const news: McpTool[] = [];

  for (const [tool, listed] of definitions) {
    const known = catalogue.get(tool);
    const name =
      known?.prefix === prefix ? known.name : bridgedName({ server, prefix, tool }, taken);
    taken.add(name);
    const differs = known !== undefined && known.definition.digest !== listed.digest;
    const next: McpTool =
      differs && pin
        ? { tool, name, prefix, status: 'held', definition: known.definition, proposed: listed }
        : { tool, name, prefix, status: 'offered', definition: listed };
    if (differs && known.proposed?.digest !== listed.digest) {
      const fields = changedFields(known.definition, listed);
      changes.push({
        type: 'tool_changed',
        data: { tool, name, fields, digest: listed.digest, held: pin },
      });
    }
    if (!known || summaryOf(known) !== summaryOf(next)) news.push(next);
  }
  for (const known of listing.isComplete ? catalogue.values() : []) {
    if (definitions.has(known.tool) || known.status === 'withdrawn') continue;
    news.push({ ...known, status: 'withdrawn' });
  }
  return ok([...changes, ...announce(news)]);
}

function accept(
  { tool, digest, actor }: Command<'accept'>,
  catalogue: Catalogue,
): Result<CatalogueEvent[]> {
  const events: CatalogueEvent[] = [];
  const news: McpTool[] = [];
  for (const { proposed, ...known } of catalogue.values()) {
    if (known.status !== 'held' || !proposed) continue;
    if (tool !== '' && tool !== known.tool && tool !== known.name) continue;
    if (digest !== '' && digest !== proposed.digest) {
      return refuse('conflict', `${known.tool} has changed again since. Review it once more.`);
    }
    events.push({
      type: 'change_accepted',
      data: { tool: known.tool, digest: proposed.digest, actor },
    });
    news.push({ ...known, status: 'offered', definition: proposed });
  }
  if (news.length === 0) return refuse('not_found', `No change of ${tool || 'any tool'} is held.`);
  return ok([...events, ...announce(news)]);
}

const changedFields = (before: McpDefinition, after: McpDefinition): string[] =>
  FIELDS.filter((field) => canonicalJson(before[field]) !== canonicalJson(after[field]));

const summaryOf = ({ name, prefix, status, definition, proposed }: McpTool): string =>
  [name, prefix, status, definition.digest, definition.read_only, proposed?.digest].join();

/** In as few events as fit in messages, so that a server's tools nearly always appear together. */
function announce(tools: McpTool[]): CatalogueEvent[] {
  const groups: McpTool[][] = [];
  let bytes = Infinity;
  for (const tool of tools) {
    const size = Buffer.byteLength(JSON.stringify(tool));
    if (bytes + size > ANNOUNCEMENT_BYTES_MAX) {
      groups.push([]);
      bytes = 0;
    }
    groups.at(-1)?.push(tool);
    bytes += size;
  }
  return groups.map((group) => ({ type: 'tools_announced', data: { tools: group } }));
}
