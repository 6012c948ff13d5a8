import { reveal, secretPath, type CustomToolConfig } from '#config';
import type { ConfigCache } from '#config-cache';
import { refuse, type JsonObject, type Result } from '#contracts';
import { customToolOf, renderCustomTool } from '#policy-engine';
import type { ToolContext, ToolOutput, ToolReference, ToolRunner } from '#tool-kit';
import type { CommandRunner } from '../running/command-runner.ts';

export class CustomToolRunner implements ToolRunner {
  constructor(
    private readonly commands: CommandRunner,
    private readonly config: ConfigCache,
  ) {}

  runs({ source }: ToolReference): boolean {
    return source === 'custom';
  }

  async run(
    { name }: ToolReference,
    args: JsonObject,
    context: ToolContext,
  ): Promise<Result<ToolOutput>> {
    const { snapshot, caller } = context;
    const tool = customToolOf(snapshot, caller.context.agent_id, name);
    if (!tool)
      return refuse('unknown_tool', `${name} was removed or disabled. List the tools again.`);
    const rendered = renderCustomTool(tool, args);
    if (!rendered.ok) return rendered;
    const hasSecrets = Object.values(tool.env).some(({ kind }) => kind === 'sensitive');
    const request = {
      command: rendered.value.command,
      env: await this.environmentOf(tool, caller.tenant),
      compartment: hasSecrets ? name : undefined,
      workingDirectory: tool.working_dir,
      timeoutMs: tool.timeout_seconds * 1000,
    };
    return this.commands.runShell(request, context);
  }

  private async environmentOf(
    { name, env }: CustomToolConfig,
    tenant: string,
  ): Promise<Record<string, string>> {
    if (Object.keys(env).length === 0) return {};
    const { values } = await this.config.credentials(tenant, secretPath('custom_tools', name), '');
    return reveal(env, values, 'custom_tools', name, 'env');
  }
}
