import {
  describeProblem,
  isWithin,
  pack,
  unpack,
  type ConfigSource,
  type Origins,
  type Path,
  type Snapshot,
} from '#config';
import type { ConfigCache } from '#config-cache';
import { callContextShape, decode, isFault } from '#contracts';
import { bridgedMistakes } from '#policy-engine';
import type { Catalogue } from '../calls/catalogue/catalogue.ts';

const WARNINGS_MAX = 100;

type Preview = (tenant: string, packed: string) => Promise<Snapshot>;

/** Only the gateway knows MCP servers' tools, so it adds to the policy service's warnings. */
export class BridgedWarnings {
  constructor(
    private readonly config: ConfigCache,
    private readonly catalogue: Catalogue,
  ) {}

  /** About each tenant that a file names. For a dry run, `preview` tells what it would save. */
  async ofFile(packed: string, preview?: Preview): Promise<string[]> {
    const { document, origins } = await unpack<ConfigSource>(packed);
    const warnings: string[] = [];
    for (const [tenant, part] of Object.entries(document.tenants ?? {})) {
      const own = { document: { ...document, tenants: { [tenant]: part } } };
      const proposed = preview && (async () => preview(tenant, await pack(own)));
      warnings.push(...(await this.at(['tenants', tenant], origins, proposed)));
    }
    return warnings.slice(0, WARNINGS_MAX);
  }

  /** About the part of a tenant at `path`, as it is in force or as `proposed` would have it. */
  async at(path: Path, origins?: Origins, proposed?: () => Promise<Snapshot>): Promise<string[]> {
    const [section, tenant] = path;
    if (section !== 'tenants' || tenant === undefined) return [];
    try {
      const current = await this.config.snapshot(tenant);
      const caller = { tenant, context: decode(callContextShape, {}) };
      const tools = await this.catalogue.all(current, caller);
      if (!tools.some(({ upstream }) => upstream)) return [];
      return bridgedMistakes((await proposed?.()) ?? current, tools)
        .filter((mistake) => isWithin(mistake.path, path))
        .slice(0, WARNINGS_MAX)
        .map((mistake) => describeProblem(mistake, origins));
    } catch (error) {
      if (isFault(error, 'not_found')) return [];
      // The change is saved by now, so it must not look as if it had failed.
      if (isFault(error)) return [`The names of ${tenant}'s MCP tools went unchecked.`];
      throw error;
    }
  }
}
