import type { CustomToolConfig, Problem } from '#config';
import { isJsonObject } from '#contracts';
import { compileTemplate } from '#shell-guard';
import { compileSchema } from '#tool-kit';
import { normalisePath } from '#workspace';
import type { Proposal } from './check.ts';

function schemaProblem({ parameters }: CustomToolConfig): string | undefined {
  const { type = 'object', properties = {}, required = [] } = parameters;
  if (type !== 'object') return 'must be a JSON Schema with the type "object"';
  const compiled = compileSchema(parameters, 'custom');
  if (!compiled.ok) return `is refused. ${compiled.error.message}`;
  if (!isJsonObject(properties) || !Object.values(properties).every(isJsonObject)) {
    return 'must give each of its properties a schema, such as { "type": "string" }';
  }
  const names: unknown[] = Array.isArray(required) ? required : [];
  const missing = names.find(
    (name) => typeof name !== 'string' || !Object.hasOwn(properties, name),
  );
  if (missing === undefined) return undefined;
  return `requires ${JSON.stringify(missing)}, which is not among its properties`;
}

export function* checkCustomTools({ snapshot }: Proposal): Generator<Problem> {
  for (const tool of snapshot.config.custom_tools) {
    const path = ['custom_tools', tool.name];
    const message = schemaProblem(tool);
    if (message !== undefined) yield { path: [...path, 'parameters'], message };

    const template = compileTemplate(tool.command, tool.parameters);
    if (!template.ok) {
      yield { path: [...path, 'command'], message: `is refused. ${template.error.message}` };
    }
    if (/^(\/|\.\.(\/|$))/.test(normalisePath(tool.working_dir ?? '.'))) {
      yield { path: [...path, 'working_dir'], message: 'must be a folder inside the workspace' };
    }
  }
}
