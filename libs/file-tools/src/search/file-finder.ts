import { decodeFile } from '#charset';
import { Pacer } from '#concurrency';
import { Fault, isFault } from '#contracts';
import type { ToolContext } from '#tool-kit';
import {
  type FolderContents,
  type FolderEntry,
  type FolderPlace,
  SKILLS_FOLDER,
  suggestionFor,
  TEAM_FOLDER,
} from '#workspace';

import { requireAccess } from '../file-access.ts';
import type { FileToolDeps, PathFilter } from '../file-tools-deps.ts';
import { virtualEntriesIn, virtualFileAt } from '../virtual-files.ts';
import { IGNORE_BYTES_MAX, IgnoreRules, tooManyRules } from './ignore-rules.ts';
import { Omissions } from './omissions.ts';
import type { Selection } from './selection.ts';

/** Git's own folder, and the drafts of writes that go through a container. */
const UNSEARCHED = /^\.(git|toolplane-[0-9a-f]{32})$/;

export interface FoundFile {
  /** From the workspace root, through no link. */
  path: string;
  name: string;
  isVirtual: boolean;
  /** Absent for a virtual file, and for one that the call named. */
  folder?: FolderPlace;
}

export interface Search {
  path: string;
  selection: Selection;
  includeIgnored: boolean;
  mayShow: PathFilter;
}

type Entry = Pick<FolderEntry, 'name' | 'kind'> & { isVirtual?: boolean };

interface Folder {
  path: string;
  /** As patterns see them: an accent is one character, however it was saved. */
  names: string[];
  rules: IgnoreRules;
  isVirtual: boolean;
}

const inside = (folder: string, name: string): string =>
  folder === '.' ? name : `${folder}/${name}`;
const namesOf = (path: string): string[] => (path === '.' ? [] : path.normalize().split('/'));

/** The files that a search may look at, in order of path. It follows no link that it comes upon. */
export class FileFinder {
  readonly omissions = new Omissions();
  private readonly pacer = new Pacer();
  private start = { spelled: '.', path: '.', depth: 0 };

  constructor(
    private readonly search: Search,
    private readonly context: ToolContext,
    private readonly deps: FileToolDeps,
  ) {}

  /** A few at a time, since a turn for each file would cost more than finding it. */
  async *files(): AsyncGenerator<FoundFile[]> {
    const spelled = this.context.workspace.relative(this.search.path);
    const { path, kind, isVirtual } = await this.locate(spelled);
    const names = namesOf(path);
    this.start = { spelled, path, depth: names.length };
    if (!this.mayShow(path, kind)) {
      throw new Fault(
        'denied',
        `Policy does not let a search show ${spelled}. Try another way, or ask an administrator.`,
      );
    }
    if (kind === 'file') yield [{ path, name: path, isVirtual }];
    else
      yield* this.filesIn({
        path,
        names,
        isVirtual,
        rules: await this.rulesAbove(path, isVirtual),
      });
  }

  private async locate(
    spelled: string,
  ): Promise<{ path: string; kind: 'file' | 'folder'; isVirtual: boolean }> {
    const { context } = this;
    const virtual = await virtualFileAt(spelled, context, this.deps);
    if (virtual) {
      const isFile = (await virtual.store.read(virtual.path, context)) !== undefined;
      const isFolder = !isFile && (await virtual.store.list(virtual.path, context)).length > 0;
      if (isFile || isFolder)
        return { path: virtual.path, kind: isFile ? 'file' : 'folder', isVirtual: true };
    } else {
      requireAccess(context, 'read');
      const found = await context.workspace.stat(spelled);
      if (found) return { path: found.path, kind: found.kind, isVirtual: false };
      // Nothing has been written yet.
      const isRoot = spelled === '.' || (spelled === TEAM_FOLDER && context.workspace.teamRoot);
      if (isRoot) return { path: spelled, kind: 'folder', isVirtual: false };
    }
    const hint = virtual ? '' : await suggestionFor(spelled, context.workspace);
    throw new Fault('tool_failed', `There is no file or folder at ${spelled}.${hint}`);
  }

  /** Under a link that the call named, a file has two paths, and rules hold for both. */
  private mayShow(path: string, kind: 'file' | 'folder'): boolean {
    const { spelled, path: real } = this.start;
    if (!this.search.mayShow(path, kind)) return false;
    if (spelled === real) return true;
    return this.search.mayShow(`${spelled}/${real === '.' ? path : path.slice(real.length)}`, kind);
  }

  private async *filesIn(folder: Folder): AsyncGenerator<FoundFile[]> {
    const { entries, place } = await this.contentsOf(folder);
    const rules = await this.rulesIn(folder, entries);
    const { selection } = this.search;
    let files: FoundFile[] = [];
    for (const { name, kind, isVirtual = folder.isVirtual } of entries) {
      if (this.pacer.isDue) {
        await this.pacer.pace();
        this.context.signal.throwIfAborted();
      }
      if ((kind !== 'file' && kind !== 'folder') || UNSEARCHED.test(name)) continue;
      const path = inside(folder.path, name);
      const names = [...folder.names, name.normalize()];
      if (!selection[kind](names, this.start.depth)) continue;
      if (!isVirtual && rules.ignores(names, kind === 'folder')) {
        this.omissions.hasIgnored = true;
      } else if (!this.mayShow(path, kind)) {
        this.omissions.deniedCount += 1;
      } else if (kind === 'file') {
        files.push({ path, name, isVirtual, folder: isVirtual ? undefined : place });
      } else {
        if (files.length > 0) yield files;
        files = [];
        yield* this.filesIn({ path, names, rules, isVirtual });
      }
    }
    if (files.length > 0) yield files;
  }

  private async contentsOf({
    path,
    isVirtual,
  }: Folder): Promise<{ entries: Entry[]; place?: FolderPlace }> {
    const { context } = this;
    const store = this.deps.virtualFiles;
    const onDisk = isVirtual ? undefined : await this.readFolder(path);
    const virtual = await (isVirtual
      ? store?.list(path, context)
      : virtualEntriesIn(path, context, store));
    const entries: Entry[] = [
      ...(onDisk?.entries ?? []).filter(
        ({ name }) => !virtual?.some((entry) => entry.name === name),
      ),
      ...(virtual ?? []).map((entry) => ({ ...entry, isVirtual: true })),
    ];
    return {
      entries: entries.sort((one, other) => (one.name < other.name ? -1 : 1)),
      place: onDisk?.place,
    };
  }

  private async readFolder(path: string): Promise<FolderContents | undefined> {
    try {
      return await this.context.workspace.contentsOf(path);
    } catch (error) {
      this.omissions.note(error);
      return undefined;
    }
  }

  private async rulesAbove(path: string, isVirtual: boolean): Promise<IgnoreRules> {
    let rules = new IgnoreRules();
    const parts = isVirtual || path === '.' ? [] : path.split('/');
    for (let depth = 0; depth < parts.length; depth += 1) {
      const above = parts.slice(0, depth).join('/') || '.';
      const entries = (await this.readFolder(above))?.entries ?? [];
      rules = await this.rulesIn({ path: above, names: namesOf(above), rules, isVirtual }, entries);
    }
    return rules;
  }

  private async rulesIn(
    { path, names, rules: above, isVirtual }: Folder,
    entries: Entry[],
  ): Promise<IgnoreRules> {
    if (this.search.includeIgnored || isVirtual) return above;
    const git = entries.find(({ name }) => name === '.git');
    // A repository answers to no rules from above it, and neither do the other roots.
    const isTop =
      git || path === SKILLS_FOLDER || (path === TEAM_FOLDER && this.context.workspace.teamRoot);
    let rules = isTop ? new IgnoreRules() : above;
    const hasOwn = entries.some(({ name, kind }) => name === '.gitignore' && kind === 'file');
    for (const name of [git?.kind === 'folder' && '.git/info/exclude', hasOwn && '.gitignore']) {
      if (name)
        rules = rules.with(
          inside(path, name),
          await this.textOfRules(inside(path, name)),
          names.length,
        );
    }
    return rules;
  }

  private async textOfRules(path: string): Promise<string> {
    try {
      const { workspace } = this.context;
      if (!(await workspace.stat(path))) return '';
      return (await decodeFile(await workspace.readBytes(path, IGNORE_BYTES_MAX))) ?? '';
    } catch (error) {
      if (isFault(error, 'too_large')) throw tooManyRules(path);
      this.omissions.note(error);
      return '';
    }
  }
}
