import { z } from 'zod';
import { type JsonObject, refuse, type Result, type ServiceName, type ToolSpec } from '#contracts';
import { inferCapability } from './capability.ts';
import { throughOutages } from './outages.ts';
import type { Tool, ToolContext, ToolOutput, ToolReference } from './tool.ts';

const TIMEOUT_MS = 60_000;

/** Tools that one service hosts, and that need the same things. */
export interface Pack<Uses> {
  name: string;
  host: ServiceName;
  tools: Tool<Uses>[];
}

export interface ToolRunner {
  runs(tool: ToolReference): boolean;
  run(tool: ToolReference, args: JsonObject, context: ToolContext): Promise<Result<ToolOutput>>;
}

export const definePack = <Uses = unknown>(pack: Pack<Uses>): Pack<Uses> => pack;

export function bindPack<Uses>(pack: Pack<Uses>, uses: Uses): ToolRunner {
  const tools = new Map(pack.tools.map((tool) => [tool.name, tool]));
  return {
    runs: ({ name, source }) => source === 'builtin' && tools.has(name),
    async run({ name }, args, context) {
      const tool = tools.get(name);
      if (!tool) return refuse('unknown_tool', `The pack ${pack.name} has no tool ${name}.`);
      const input = tool.input.safeParse(args);
      if (!input.success) return refuse('invalid_arguments', describe(input.error));
      const settings = tool.settings?.safeParse(context.settings);
      if (settings?.error) {
        const problem = `The settings of ${name} are wrong: ${describe(settings.error)}`;
        return refuse('tool_failed', problem);
      }
      const given = settings ? { ...context, settings: settings.data } : context;
      return throughOutages(tool, context, () => tool.run(input.data, given, uses));
    },
  };
}

const describe = ({ issues }: z.ZodError): string =>
  issues
    .map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message))
    .join('; ');

/** What the manifest records of a pack. */
export function specsOf({ host, tools }: Pack<never>): ToolSpec[] {
  return tools.map((tool) => {
    const { name, description, capability, input, settings, groups = [], timeoutMs } = tool;
    const { aliases, channels, requires, paths, waits, resumable, pure } = tool;
    return {
      name,
      description,
      parameters: toJsonSchema(input),
      settings: settings && toJsonSchema(settings),
      capability: capability ?? inferCapability(name),
      inferred: capability ? undefined : true,
      groups: [...groups, 'builtin', 'goclaw'],
      source: 'builtin',
      host,
      timeout_ms: timeoutMs ?? TIMEOUT_MS,
      aliases,
      channels,
      requires,
      paths,
      waits,
      resumable,
      pure,
    };
  });
}

function toJsonSchema(schema: z.ZodType): JsonObject {
  const { $schema: _dialect, ...body } = z.toJSONSchema(schema, {
    io: 'input',
    // The bounds of a safe integer would cost a model tokens and tell it nothing.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return body;
}
