import { type CallContext, isJsonObject, type JsonObject } from '#wire';

const ANSWERABLE = ['elicitation', 'elicitation.url', 'sampling', 'sampling.tools', 'roots'];

/** What a caller that is no MCP client can answer, with `calls.answer`. */
export const LOOPS_ANSWER = ['elicitation', 'elicitation.url'];

/** The entry of a caller's `can_answer` that a server's request needs. */
export function capabilityFor({ method, params }: JsonObject): string {
  const [name = ''] = String(method).split('/');
  const { mode, tools } = isJsonObject(params) ? params : {};
  if (name === 'elicitation' && mode === 'url') return 'elicitation.url';
  return name === 'sampling' && tools ? 'sampling.tools' : name;
}

/** From the capabilities that an MCP client declares. */
export const answerableBy = (capabilities: unknown): string[] =>
  ANSWERABLE.filter((entry) => {
    const [name = '', mode] = entry.split('.');
    const declared = isJsonObject(capabilities) && capabilities[name];
    if (!isJsonObject(declared)) return false;
    // An elicitation that names no mode means forms.
    return mode ? mode in declared : !('url' in declared) || 'form' in declared;
  });

export function capabilitiesOf(canAnswer: readonly string[]): Record<string, Record<string, {}>> {
  const capabilities: Record<string, Record<string, {}>> = {};
  for (const entry of canAnswer) {
    const [name = '', mode = name === 'elicitation' ? 'form' : undefined] = entry.split('.');
    capabilities[name] = { ...capabilities[name], ...(mode && { [mode]: {} }) };
  }
  return capabilities;
}

/** Who hears of a change to a resource. */
export const subscriberOf = (tenant: string, context: CallContext): string =>
  JSON.stringify([tenant, context.agent_id, context.user_id, context.session_key]);
