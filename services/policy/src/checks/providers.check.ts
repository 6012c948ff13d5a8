import { memoryFor, own, suggest, type Problem } from '#config';
import { isJsonObject, type JsonObject, type ToolSpec } from '#contracts';
import { listOf } from '../ceilings/limits.ts';
import { levelsIn, type Proposal } from './check.ts';

const CHANNEL_SECRETS = [
  'channels.telegram.token',
  ...['feishu', 'lark'].flatMap((name) => [
    `channels.${name}.app_id`,
    `channels.${name}.app_secret`,
  ]),
];
/** Other names are the tenant's own, and are only scrubbed. */
const READ_BY_TOOLS = /^(tools|providers?|channels?)\./i;

/** A tool's providers are the sections of its settings that can be switched off. */
function providersOf({ settings }: ToolSpec): string[] {
  return Object.entries(settings?.properties ?? {})
    .filter(([, node]) => isJsonObject(node?.properties) && 'enabled' in node.properties)
    .map(([name]) => name);
}

export function* checkProviders(proposal: Proposal): Generator<Problem> {
  const { snapshot, builtinTools } = proposal;
  for (const [level, { settings }] of levelsIn(snapshot)) {
    for (const tool of builtinTools) {
      for (const problem of inOrder(own(settings, tool.name) ?? {}, providersOf(tool))) {
        yield { ...problem, path: [...level, 'settings', tool.name, ...problem.path] };
      }
    }
  }
  const known = secretNames(proposal);
  for (const name of Object.keys(snapshot.config.secrets)) {
    if (!READ_BY_TOOLS.test(name) || known.includes(name)) continue;
    const message = `is a secret that no tool reads. ${suggest(name, known)}`;
    yield { path: ['secrets', name], message, warning: true };
  }
}

function* inOrder(settings: JsonObject, providers: string[]): Generator<Problem> {
  const [order, chain] = [listOf(settings.provider_order), listOf(settings.providers)];
  if (order.length > 0 && chain.length > 0) {
    const message = 'has no effect, since providers gives the whole chain';
    return yield { path: ['provider_order'], message, warning: true };
  }
  for (const [index, name] of order.entries()) {
    if (providers.includes(name)) continue;
    const message = `is "${name}", which this tool has no adapter for. ${suggest(name, providers)}`;
    yield { path: ['provider_order', String(index)], message, warning: true };
  }
}

function secretNames({ snapshot, builtinTools }: Proposal): string[] {
  const { platform, config } = snapshot;
  const isSearch = ({ name }: ToolSpec): boolean => name === 'web_search';
  const providers = new Set([
    ...builtinTools.filter((tool) => !isSearch(tool)).flatMap(providersOf),
    ...Object.keys({ ...platform.providers, ...config.providers }),
    ...levelsIn(snapshot).map(([, , agentId]) => memoryFor(snapshot, agentId).embedding_provider),
  ]);
  const engines = builtinTools.filter(isSearch).flatMap(providersOf);
  return [
    ...[...providers].map((name) => `providers.${name}.api_key`),
    ...engines.map((name) => `tools.web.${name}.api_key`),
    ...CHANNEL_SECRETS,
  ];
}
