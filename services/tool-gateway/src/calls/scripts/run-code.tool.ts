import { z } from 'zod';
import { ok, refuse, type ToolSpec } from '#contracts';
import { matchesAny } from '#policy-engine';
import { declarationsOf } from '#script-engine';
import { defineTool, type ToolOutput } from '#tool-kit';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { isScriptTool, RUN_CODE } from './script-name.ts';

const CODE_CHARACTERS_MAX = 256 * 1024;
const DECLARED_TOOLS_MAX = 100;
const TIMEOUT_SECONDS_MAX = 7_200;

const settings = z.strictObject({
  cpu_seconds: z.number().min(0.1).max(60).default(5).describe("The script's own computing."),
  timeout_seconds: z
    .int()
    .min(1)
    .max(TIMEOUT_SECONDS_MAX)
    .default(900)
    .describe('The script with its calls. Waiting for a person does not count.'),
  max_calls: z.int().min(1).max(2_000).default(1_000),
  max_output_chars: z.int().min(100).max(500_000).default(50_000),
});
export type ScriptSettings = z.output<typeof settings>;

export interface ScriptParts {
  catalogue: Catalogue;
  execute(code: string, settings: ScriptSettings): Promise<ToolOutput>;
}

export const runCodeTool = defineTool({
  name: RUN_CODE,
  description:
    'Run JavaScript or TypeScript that calls your other tools, and see only what it returns or ' +
    'logs. Use it to loop, filter or combine results without reading them all. ' +
    '`await tools.<name>(args)` gives { text, structured, media }, and throws an error with a ' +
    '`code` if the call fails. Promise.all runs reads side by side. There is no import, fetch, ' +
    'file system or timer.',
  capability: 'mutating',
  groups: ['runtime'],
  waits: true,
  // The script's own limit comes first, and says what had been done.
  timeoutMs: (TIMEOUT_SECONDS_MAX + 60) * 1000,
  settings,
  input: z.strictObject({
    code: z
      .string()
      .max(CODE_CHARACTERS_MAX)
      .optional()
      .describe('The body of an async function: use await and return.'),
    declarations: z
      .array(z.string().min(1).max(255))
      .max(DECLARED_TOOLS_MAX)
      .optional()
      .describe(
        'In place of code: get the types of these tools. Names, or patterns such as mcp_*.',
      ),
  }),
  async run({ code, declarations = [] }, context, parts: ScriptParts) {
    if (declarations.length > 0 ? code : code === undefined) {
      return refuse('invalid_arguments', 'Give either code or declarations.');
    }
    if (declarations.length === 0) return ok(await parts.execute(code ?? '', context.settings));
    const allowed = await parts.catalogue.allowed(context.snapshot, context.caller);
    const callable = allowed.filter((tool) => !isScriptTool(tool));
    return ok(declare(declarations, callable, context.settings.max_output_chars));
  },
});

function declare(entries: string[], callable: ToolSpec[], charactersMax: number): ToolOutput {
  const matching = callable.filter((tool) => matchesAny(entries, tool));
  let room = charactersMax;
  const shown = matching
    .slice(0, DECLARED_TOOLS_MAX)
    .filter((tool, index) => (room -= declarationsOf([tool]).length) >= 0 || index === 0);
  const left = matching.slice(shown.length).map(({ name }) => name);
  const unknown = entries.filter((entry) => !matching.some((tool) => matchesAny([entry], tool)));
  const lines = [
    declarationsOf(shown),
    unknown.length > 0 && `// No tool of yours matches ${JSON.stringify(unknown)}.`,
    left.length > 0 && `// Left out for room, so ask for them by name: ${left.join(', ')}.`,
  ];
  return { forLlm: lines.filter(Boolean).join('\n'), truncated: left.length > 0 };
}
