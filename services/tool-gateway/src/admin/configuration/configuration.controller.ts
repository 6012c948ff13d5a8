import { Controller } from '@nestjs/common';
import { type Origins, pack, parseConfigSource, type Snapshot, unpack } from '#config';
import { ConfigCache } from '#config-cache';
import {
  type Actor,
  Admin,
  type ApplyInput,
  callContextShape,
  type ChangeReport,
  Configuration,
  decode,
  type ExplainInput,
  type Explanation,
  type ExportedConfig,
  type ExportInput,
  Fault,
  type NoInput,
  type RemovedResource,
  Resources,
  type ResourceWrite,
  type SimulateInput,
  type SimulationPage,
  type WrittenResource,
} from '#contracts';
import type { Principal } from '../../calls/access.ts';
import { Catalogue } from '../../calls/catalogue/catalogue.ts';
import { actorOf } from '../../front-ends/http/requests.ts';
import { PolicyClient } from '../../front-ends/policy-client.ts';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { BridgedWarnings } from '../bridged-warnings.ts';
import { chooseTools, explain, requireAgentOrSuggest } from '../explain.ts';
import { Simulator } from '../simulation/simulator.ts';

@Controller()
export class ConfigurationController {
  constructor(
    private readonly policy: PolicyClient,
    private readonly config: ConfigCache,
    private readonly catalogue: Catalogue,
    private readonly bridged: BridgedWarnings,
    private readonly simulator: Simulator,
  ) {}

  @Serves(Configuration.whoami)
  whoami(_input: NoInput, principal: Principal): Actor {
    return actorOf(principal);
  }

  @Serves(Configuration.apply)
  async apply(input: ApplyInput): Promise<ChangeReport> {
    const { actor, dry_run, prune, if_changed, if_revision } = input;
    const packed = await packedSource(input);
    const request = { actor, packed, dry_run, prune, if_changed, if_revision };
    const report = await this.policy.change(Admin.apply, request);
    const preview = async (tenant: string, part: string): Promise<Snapshot> => {
      const reply = await this.policy.ask(Admin.preview, { actor, packed: part, prune, tenant });
      return reply.snapshot as Snapshot;
    };
    report.warnings.push(...(await this.bridged.ofFile(packed, dry_run ? preview : undefined)));
    return report;
  }

  @Serves(Configuration.export)
  async export(input: ExportInput): Promise<ExportedConfig> {
    const { packed, revision } = await this.policy.ask(Admin.export, input);
    return { revision, document: await unpack(packed) };
  }

  @Serves(Configuration.write)
  async write(request: ResourceWrite): Promise<WrittenResource> {
    if (request.value === null) {
      throw new Fault('bad_request', 'This needs a JSON body. For an empty one, send {}.');
    }
    const { resource, revision, warnings } = await this.policy.change(Resources.write, request);
    warnings.push(...(await this.bridged.at(request.path)));
    return { ...resource, revision, warnings };
  }

  @Serves(Configuration.remove)
  async remove(request: ResourceWrite): Promise<RemovedResource> {
    const { revision } = await this.policy.change(Resources.write, request);
    return { revision };
  }

  @Serves(Configuration.explain)
  async explain({ actor, tenant, tool, ...context }: ExplainInput): Promise<Explanation> {
    const { packed, revision } = await this.policy.ask(Admin.origins, { actor, tenant });
    const origins = await unpack<Origins>(packed);
    const snapshot = await this.config.snapshot(tenant, revision);
    requireAgentOrSuggest(snapshot, context.agent_id);
    const caller = { tenant, context: decode(callContextShape, context) };
    const tools = chooseTools(await this.catalogue.all(snapshot, caller), tool);
    return { revision, items: tools.map((each) => explain(each, caller, snapshot, origins)) };
  }

  @Serves(Configuration.simulate)
  async simulate(input: SimulateInput): Promise<SimulationPage> {
    const { actor, tenant, prune } = input;
    if (tenant === '') throw new Fault('bad_request', 'Name a tenant.');
    return this.simulator.page({ actor, tenant, packed: await packedSource(input), prune }, input);
  }
}

/** The file in a request, in the form that the policy service takes. */
async function packedSource({
  document,
  text,
  packed,
}: ApplyInput | SimulateInput): Promise<string> {
  if ([document, text, packed].filter((given) => given !== undefined).length !== 1) {
    throw new Fault('bad_request', 'Give one of document, text and packed.');
  }
  if (text === undefined) return packed ?? pack({ document });
  // The gateway's own environment is nobody's to read, so there are no variables.
  return pack(await parseConfigSource([{ name: 'text', bytes: Buffer.from(text) }], {}));
}
