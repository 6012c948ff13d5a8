import type { Bus } from '#bus';
import type { Clock } from '#concurrency';
import { McpNotices } from '#contracts';
import {
  type CommandWriters,
  containerSpaceOf,
  type FileLocks,
  filePack,
  MatchingThreads,
} from '#file-tools';
import { type Knowledge, knowledgePack } from '#knowledge-tools';
import { customToolsFor, mayPatch, pathFilterOf, withCliTips } from '#policy-engine';
import type { ServiceSettings } from '#service';
import { bindPack } from '#tool-kit';
import { Catalogue, type Presenter, type ToolSource } from '../calls/catalogue/catalogue.ts';
import type { Extensions } from '../calls/extensions.ts';
import { roomForWrites } from './files/room.check.ts';
import type { BridgedSource } from './mcp/bridged/bridged-source.ts';
import { OwnToolsSource } from './mcp/bridged/own-tools-source.ts';
import { deferralPresenter } from './mcp/search/deferral-presenter.ts';
import type { FoundTools } from './mcp/search/found-tools.ts';
import { mcpPack } from './mcp/mcp.pack.ts';
import { timePack } from './time-tools/time.pack.ts';
import type { Undo } from './undo/undo.ts';

const customTools: ToolSource = {
  toolsFor: (snapshot, { context }) => customToolsFor(snapshot, context.agent_id),
};

/** Tells of a tenant's credentialed CLIs in `exec`'s description. */
const cliTips: Presenter = (tools, snapshot, { context }) =>
  tools.map((tool) => withCliTips(tool, snapshot, context.agent_id));

/** The one place where anything is plugged into the path of a call. */
export function hostedExtensions(
  bus: Bus,
  clock: Clock,
  settings: ServiceSettings,
  knowledge: Knowledge,
  locks: FileLocks,
  writers: CommandWriters,
  bridged: BridgedSource,
  found: FoundTools,
  undo: Undo,
): Extensions {
  const catalogue = new Catalogue(
    [customTools, bridged, new OwnToolsSource(bus, bridged)],
    [cliTips, deferralPresenter(found)],
  );
  return {
    catalogue,
    runners: [
      bindPack(filePack, {
        locks,
        writers,
        threads: new MatchingThreads(),
        pathFilterOf,
        mayPatch,
        wasShownRedaction: knowledge.shownRedactions.has,
        scrubberOf: knowledge.scrubberOf,
        virtualFiles: knowledge.files,
        spaceOf: (context) => containerSpaceOf(bus, context),
      }),
      bindPack(knowledgePack, knowledge),
      bindPack(timePack, { clock }),
      bindPack(mcpPack, { bus, catalogue, found }),
    ],
    checkRoom: roomForWrites(settings.workspaceRoot, knowledge.files),
    aroundRun: (call, reporter, run) => undo.aroundRun(call, reporter, run),
    noteOutput({ changedTools }, { caller: { tenant } }) {
      if (changedTools) bus.notify(McpNotices.noteTools, { tenant });
    },
    noteRedaction: (invocation) => knowledge.shownRedactions.note(invocation),
  };
}
