import type { Bus } from '#bus';
import { retryUntil } from '#concurrency';
import {
  type ChecklistText,
  type FileCopyRequest,
  isFault,
  type Media,
  Volume,
  type WorkspaceOwner,
} from '#contracts';
import { mediaOf } from './media.ts';

const COPY_MS_MAX = 120_000;
/** Covers a gateway's restart, so that a rolling upgrade fails no call. */
const GATEWAY_RETURN_MS_MAX = 30_000;

type Person = Omit<WorkspaceOwner, 'tenant'>;

/** The supervisor has no volume: a gateway does what it needs of a workspace. */
export class Workspaces {
  constructor(private readonly bus: Bus) {}

  of(tenant: string, { agent_id, user_id }: Person): RemoteWorkspace {
    return new RemoteWorkspace(this.bus, { tenant, agent_id, user_id });
  }
}

export class RemoteWorkspace {
  constructor(
    private readonly bus: Bus,
    readonly owner: WorkspaceOwner,
  ) {}

  async resolve(path: string): Promise<string> {
    const request = { owner: this.owner, path };
    return (await patiently(() => this.bus.request(Volume.resolve, request))).path;
  }

  readonly isFile = async (path: string): Promise<boolean> => {
    const request = { owner: this.owner, path };
    return (await patiently(() => this.bus.request(Volume.findFile, request))).is_file;
  };

  /** A copy of a regular file as it is now, for whoever fetches it later. */
  async keep(named: string | Media, options: Partial<FileCopyRequest> = {}): Promise<Media> {
    const { owner } = this;
    const path = typeof named === 'string' ? named : named.path;
    const request = { owner, reader: owner, path, ...options };
    const copy = () => this.bus.request(Volume.copy, request, { timeoutMs: COPY_MS_MAX });
    return mediaOf(named, await patiently(copy));
  }

  /** It does not wait for a gateway, since a schedule fires under its tenant's lock. */
  readChecklist(): Promise<ChecklistText> {
    return this.bus.request(Volume.readChecklist, this.owner);
  }

  async saveChecklist(text: string): Promise<void> {
    await patiently(() => this.bus.request(Volume.saveChecklist, { owner: this.owner, text }));
  }
}

function patiently<Reply>(ask: () => Promise<Reply>): Promise<Reply> {
  const giveUpAtMs = performance.now() + GATEWAY_RETURN_MS_MAX;
  return retryUntil(
    ask,
    (error) => !isFault(error, 'unavailable', 'timeout') || performance.now() > giveUpAtMs,
  );
}
