import { distance } from 'fastest-levenshtein';
import type { Snapshot } from '#config';
import { builtinTools, type Caller, type ToolSpec } from '#contracts';
import { availability, isDisplaced } from '#policy-engine';
import { INDIRECT_CALL } from './indirect-call.ts';
import { hasOwnSchema, portableSchema } from './model-schemas.ts';

const SUGGESTION_DISTANCE_MAX = 3;

/** Tools that exist only at run time. They are asked for on calls, so a source must cache. */
export interface ToolSource {
  toolsFor(snapshot: Snapshot, caller: Caller): readonly ToolSpec[] | Promise<readonly ToolSpec[]>;
  /** Answers for a name that no source lists, but that can only be this one's. */
  presume?(snapshot: Snapshot, name: string): Promise<ToolSpec | undefined>;
  /** For a source whose tools change while the configuration does not. */
  onChange?(listener: (tenant: string) => void): void;
}

/** Changes what a caller is shown of the tools that it may use, which are sorted by name. */
export type Presenter = (
  tools: ToolSpec[],
  snapshot: Snapshot,
  caller: Caller,
) => ToolSpec[] | Promise<ToolSpec[]>;

/** Every tool that exists for a caller: the built-in ones, then those of each source. */
export class Catalogue {
  private readonly builtin = new Map<string, ToolSpec>();

  constructor(
    private readonly sources: readonly ToolSource[],
    private readonly presenters: readonly Presenter[],
  ) {
    for (const tool of builtinTools()) {
      for (const name of [tool.name, ...(tool.aliases ?? [])]) this.builtin.set(name, tool);
    }
  }

  onChange(listener: (tenant: string) => void): void {
    for (const source of this.sources) source.onChange?.(listener);
  }

  /** Finds a tool by its name or an alias, whether or not policy allows it. */
  async resolve(snapshot: Snapshot, caller: Caller, name: string): Promise<ToolSpec | undefined> {
    const builtin = this.builtinFor(snapshot, name);
    if (builtin) return builtin;
    if (name === INDIRECT_CALL.name) return INDIRECT_CALL;
    for (const source of this.sources) {
      const found = (await source.toolsFor(snapshot, caller)).find((tool) => tool.name === name);
      if (found) return found;
    }
    for (const source of this.sources) {
      const presumed = await source.presume?.(snapshot, name);
      if (presumed) return presumed;
    }
    return undefined;
  }

  /** Sorted by name, whether or not policy allows them. Of two with one name, the first counts. */
  async all(snapshot: Snapshot, caller: Caller): Promise<ToolSpec[]> {
    const kept = builtinTools().filter((tool) => !isDisplaced(tool, snapshot));
    const tools = new Map(kept.map((tool) => [tool.name, tool]));
    for (const source of this.sources) {
      for (const tool of await source.toolsFor(snapshot, caller)) {
        if (!tools.has(tool.name) && !this.builtinFor(snapshot, tool.name))
          tools.set(tool.name, tool);
      }
    }
    return [...tools.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async allowed(snapshot: Snapshot, caller: Caller): Promise<ToolSpec[]> {
    const tools = await this.all(snapshot, caller);
    return tools.filter((tool) => !availability(caller, tool, snapshot).removal);
  }

  /** What the caller's model is offered. */
  async listed(snapshot: Snapshot, caller: Caller): Promise<ToolSpec[]> {
    let tools = await this.allowed(snapshot, caller);
    for (const present of this.presenters) tools = await present(tools, snapshot, caller);
    return tools.map((tool) =>
      hasOwnSchema(tool) ? { ...tool, parameters: portableSchema(tool.parameters) } : tool,
    );
  }

  /** An allowed tool whose name is a near miss. */
  async suggest(snapshot: Snapshot, caller: Caller, name: string): Promise<string | undefined> {
    const ranked = (await this.allowed(snapshot, caller))
      .map((tool) => ({ name: tool.name, away: distance(name.toLowerCase(), tool.name) }))
      .sort((a, b) => a.away - b.away);
    return ranked.find(({ away }) => away <= SUGGESTION_DISTANCE_MAX)?.name;
  }

  private builtinFor(snapshot: Snapshot, name: string): ToolSpec | undefined {
    const tool = this.builtin.get(name);
    return tool && !isDisplaced(tool, snapshot) ? tool : undefined;
  }
}
