import { planeTime } from '#concurrency';
import {
  namesAt,
  normalise,
  own,
  refuseProblems,
  showPath,
  userCredentialSchema,
  type UserCredential,
} from '#config';
import {
  Fault,
  type Actor,
  type JsonObject,
  type UserCredentialInfo,
  type UserCredentialListRequest,
  type UserCredentialPage,
  type UserCredentialWrite,
} from '#contracts';
import type { Sql, Transaction } from '#event-store';
import { requireMaster, requireTenant } from '../access/actor.ts';
import { choosesCode } from '../access/cli-reach.ts';
import { noSuchTenant, type ConfigStore } from '../configuration/config-store.ts';
import { snapshotOf } from '../configuration/review.ts';
import { asFile } from '../configuration/scope.ts';
import { requireVersion, versionOf } from '../configuration/versions.ts';
import { cursorOf, pageOf, sizeOf } from '../paging.ts';
import { unseenIn } from '../unseen-text.ts';
import { CREDENTIAL_SECTIONS, credentialScopeOf } from './credential-place.ts';
import { unscrubbableIn } from './secret-values.ts';

const CREDENTIAL_BYTES_MAX = 24 * 1024;
const HOSTS_MAX = 20;

interface Entry {
  user_id: string;
  updated_at: string;
  credential: UserCredential;
}

type Place = Pick<UserCredentialWrite, 'tenant' | 'resource' | 'user_id'>;

/** Each user's own credential for a CLI or an MCP server. Administrators write and never read. */
export class CredentialStore {
  constructor(private readonly store: ConfigStore) {}

  /** One for each host that the user has a credential for. */
  async get(sql: Sql, place: Place): Promise<UserCredential[]> {
    const range = { prefix: this.prefixOf(place) };
    const stored = await this.store.vault.read(sql, credentialScopeOf(place.tenant), range);
    return [...stored.values()].map((text) => parse(text).credential);
  }

  async set(request: UserCredentialWrite): Promise<UserCredentialInfo> {
    const { actor, tenant, user_id } = request;
    requireTenant(actor, tenant);
    const unseen = unseenIn(user_id);
    if (unseen) throw new Fault('bad_request', `The user's id ${unseen}.`);
    const credential = readCredential(request.credential);
    const entry = { user_id, updated_at: new Date(planeTime.nowMs()).toISOString(), credential };
    await this.store.exclusively(async (tx) => {
      guardProgram(actor, await this.requireResource(tx, request), request, credential);
      const path = this.pathOf(request, credential.host_scope);
      await this.checkVersion(tx, request, path);
      await this.store.retired.retireCredentials(tx, tenant, path);
      await this.store.vault.write(
        tx,
        credentialScopeOf(tenant),
        new Map([[path, JSON.stringify(entry)]]),
      );
      if ((await this.get(tx, request)).length > HOSTS_MAX) {
        throw new Fault('too_large', `A user has credentials for at most ${HOSTS_MAX} hosts.`);
      }
      await this.note(tx, request, 'changed');
    });
    return this.infoOf(entry);
  }

  async list(request: UserCredentialListRequest): Promise<UserCredentialPage> {
    const { vault, database } = this.store;
    const { actor, tenant, resource } = request;
    requireTenant(actor, tenant);
    await this.requireResource(database, request);
    const range = { prefix: `${resource}/`, after: cursorOf(request), limit: sizeOf(request) + 1 };
    const stored = await vault.read(database, credentialScopeOf(tenant), range);
    const infos = [...stored.values()].map((text) => this.infoOf(parse(text)));
    return pageOf(request, infos, ({ user_id, host_scope }) =>
      this.pathOf({ tenant, resource, user_id }, host_scope),
    );
  }

  async remove(request: UserCredentialWrite): Promise<void> {
    const { actor, tenant } = request;
    requireTenant(actor, tenant);
    await this.store.exclusively(async (tx) => {
      await this.requireResource(tx, request);
      const host = request.credential.host_scope;
      const prefix = typeof host === 'string' ? this.pathOf(request, host) : this.prefixOf(request);
      await this.checkVersion(tx, request, prefix);
      const count = await this.store.retired.retireCredentials(tx, tenant, prefix);
      if (count === 0) throw new Fault('not_found', 'That user has no credential here.');
      await this.note(tx, request, 'removed');
    });
  }

  /** Removes every credential of one user, and returns how many there were. */
  async erase(tx: Transaction, tenant: string, userId: string): Promise<number> {
    const person = this.personOf(tenant, userId);
    await this.store.retired.erase(tx, tenant, person);
    return this.store.vault.removeOfPerson(tx, credentialScopeOf(tenant), person);
  }

  /** A version stands for one credential, so it never covers a user who has several. */
  private async checkVersion(
    sql: Sql,
    request: UserCredentialWrite,
    prefix: string,
  ): Promise<void> {
    const stored = await this.store.vault.read(sql, credentialScopeOf(request.tenant), { prefix });
    const versions = [...stored.values()].map((text) => this.infoOf(parse(text)).version);
    requireVersion("That user's credential", versions.join(' '), request);
  }

  private infoOf(entry: Entry): UserCredentialInfo {
    const { user_id, updated_at, credential } = entry;
    const { credential_type, host_scope = '', env, headers } = credential;
    return {
      user_id,
      updated_at,
      credential_type,
      host_scope,
      names: Object.keys({ ...env, ...headers }),
      version: versionOf(this.store.vault, entry),
    };
  }

  private personOf(tenant: string, userId: string): string {
    return this.store.vault.derive('user', `${tenant}/${userId}`);
  }

  private prefixOf({ tenant, resource, user_id }: Place): string {
    return `${resource}/${this.personOf(tenant, user_id)}/`;
  }

  private pathOf(place: Place, host = ''): string {
    return this.prefixOf(place) + this.store.vault.derive('host', host.toLowerCase());
  }

  private async requireResource(
    sql: Sql,
    { tenant, resource }: Omit<Place, 'user_id'>,
  ): Promise<JsonObject> {
    const row = (await this.store.rows(sql, [tenant])).get(tenant);
    if (!row) throw noSuchTenant(tenant);
    const file = asFile(tenant, row.document);
    const known = CREDENTIAL_SECTIONS.flatMap((section) =>
      namesAt(file, ['tenants', tenant, section]).map((name) => `${section}/${name}`),
    );
    if (!known.includes(resource)) throw new Fault('not_found', `There is no ${resource}.`);
    return file;
  }

  private note(tx: Transaction, request: UserCredentialWrite, action: string): Promise<void> {
    const { actor, tenant, resource, user_id: userId } = request;
    const path = showPath(['tenants', tenant, ...resource.split('/'), 'credentials', userId]);
    const cause = `credential ${action}`;
    return this.store.recordAccess(tx, tenant, {
      actor,
      cause,
      changes: [{ path, action }],
      userId,
    });
  }
}

const parse = (text: string): Entry => JSON.parse(text);

function readCredential(given: JsonObject): UserCredential {
  if (Buffer.byteLength(JSON.stringify(given)) > CREDENTIAL_BYTES_MAX) {
    throw new Fault('too_large', `A credential takes at most ${CREDENTIAL_BYTES_MAX} bytes.`);
  }
  refuseProblems(normalise(given, { path: ['credential'], node: {} }).problems);
  const issues = userCredentialSchema.safeParse(given).error?.issues ?? [];
  refuseProblems(
    issues.map(({ path, message }) => ({ path: ['credential', ...path.map(String)], message })),
  );
  const credential = userCredentialSchema.parse(given);
  refuseProblems(unscrubbableIn(credential));
  return credential;
}

/** A variable such as NODE_OPTIONS would choose what a stdio server or a CLI runs. */
function guardProgram(actor: Actor, file: JsonObject, place: Place, { env }: UserCredential): void {
  const [section, name = ''] = place.resource.split('/');
  if (section === 'secure_cli') {
    const chooser = Object.keys(env).find(choosesCode);
    if (chooser) requireMaster(actor, `give a CLI ${chooser}, which chooses the code that it runs`);
  }
  const server = own(snapshotOf(file, place.tenant).config.mcp_servers, name);
  if (section !== 'mcp_servers' || server?.transport !== 'stdio') return;
  const isCredential = (variable: string): boolean =>
    /(^|_)(TOKEN|KEY|SECRET|PASSWORD)$/i.test(variable);
  const other = Object.keys(env).find((variable) => !isCredential(variable));
  if (other === undefined) return;
  requireMaster(
    actor,
    `give a stdio server ${other}, whose name does not end in TOKEN, KEY, SECRET or PASSWORD`,
  );
}
