import { LRUCache } from 'lru-cache';
import { secretPath } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault } from '#contracts';
import type { SignInTarget } from '../sign-in/sign-in.types.ts';
import type { SignIns } from '../sign-in/user-tokens.ts';
import { type ServerAccess, withCredential } from './server-access.ts';

/** Within the second in which any change must be in force. */
const LOOK_UP_SHARED_MS = 500;

export interface Person {
  userId: string;
  /** Left out when it is only to list the tools. */
  agentId?: string;
}

/** What one caller adds to a server's access: their credential, their sign-in, and their name. */
export class PersonalAccess {
  /** Those under way, and those that found nothing. */
  private readonly lookUps = new LRUCache<string, Promise<ServerAccess | undefined>>({
    max: 1_000,
    ttl: LOOK_UP_SHARED_MS,
  });

  constructor(
    private readonly server: { tenant: string; name: string; access: ServerAccess },
    private readonly parts: { configCache: ConfigCache; signIns: SignIns },
  ) {}

  /** Undefined for a caller who adds nothing. A failed look-up refuses. */
  async of(person: Person, needsCredential: boolean): Promise<ServerAccess | undefined> {
    const { userId, agentId } = person;
    const credentialled = await this.credentialled(userId, needsCredential);
    const access = credentialled ?? this.server.access;
    const { signIn, caller } = access;
    if (needsCredential && !credentialled && !signIn) throw this.lackOf('own credentials', userId);
    if (!signIn && !caller) return credentialled;
    const user = signIn && { userId, signInId: await this.signInOf(signIn, person) };
    return { ...access, user, caller: caller && { ...caller, userId, agentId } };
  }

  private async credentialled(
    userId: string,
    isRequired: boolean,
  ): Promise<ServerAccess | undefined> {
    if (userId === '') return undefined;
    const shared = this.lookUps.get(userId);
    const found = shared && (await shared);
    if (found || (shared && !isRequired)) return found;
    const lookUp = this.lookUp(userId);
    this.lookUps.set(userId, lookUp);
    const forget = (): boolean =>
      this.lookUps.peek(userId) === lookUp && this.lookUps.delete(userId);
    lookUp.then((access) => access && forget(), forget);
    return lookUp;
  }

  private async lookUp(userId: string): Promise<ServerAccess | undefined> {
    const { tenant, name, access: shared } = this.server;
    const resource = secretPath('mcp_servers', name);
    const { user } = await this.parts.configCache.credentials(tenant, resource, userId);
    return user.map((credential) => withCredential(shared, credential)).find(Boolean);
  }

  private async signInOf(target: SignInTarget, { userId, agentId }: Person): Promise<string> {
    if (userId === '') throw this.lackOf('own sign-in', userId);
    const { store, links } = this.parts.signIns;
    const found = await store.find(target, userId);
    if (found) return found.row.id;
    if (agentId !== undefined) throw await links.demand(target, userId);
    throw new Fault('auth_required', `This user has not signed in to "${target.server}".`);
  }

  private lackOf(what: string, userId: string): Fault {
    const lack = userId
      ? 'this user has none. Ask an administrator to add them'
      : 'the call has no user_id';
    return new Fault(
      'denied',
      `The MCP server "${this.server.name}" needs the user's ${what}, and ${lack}.`,
    );
  }
}
