import { mkdir, readlink } from 'node:fs/promises';

import { anchorOf, type Disk, OPEN_FOLDER } from './disk.ts';
import { cannotUse, codeOf, ignoring, outside } from './faults.ts';
import { keptFolderOf } from './kept-path.ts';
import { below, belowWorkspace, SKILLS_FOLDER, TEAM_FOLDER } from './path.ts';

const LINKS_MAX = 40;
const DEPTH_MAX = 128;

/** The folders of the volume that make up what one agent sees. */
export interface Roots {
  root: string;
  teamRoot?: string;
  skillsRoot: string;
}

interface Folder {
  name: string;
  anchor: string;
  /** Roots need none: no agent can put anything in their place. */
  descriptor?: number;
}

/** Names an absolute path as the workspace sees it, or gives undefined for one outside. */
export function fromAbsolute(roots: Roots, path: string): string | undefined {
  const shared = roots.teamRoot && below(roots.teamRoot, path);
  if (shared) return `${TEAM_FOLDER}/${shared}`;
  const skill = below(roots.skillsRoot, path);
  return skill ? `${SKILLS_FOLDER}/${skill}` : belowWorkspace(roots.root, path);
}

/**
 * The one path resolver. It goes down a path a part at a time, holding each folder open, and reads
 * links itself, so the kernel never follows one and swapping one in leads nowhere.
 */
export class Walk {
  private readonly folders: Folder[] = [];
  private readonly ahead: string[];
  /** How many of the parts ahead came from the caller. A missing part before those dangles. */
  private ownPartsAhead: number;
  private isInLink = false;
  private linkCount = 0;
  /** The root that the walk is under now. */
  area: string;
  /** The entry that the walk stands at, in the innermost folder; `.` is that folder itself. */
  private name = '.';

  constructor(
    private readonly roots: Roots,
    private readonly disk: Disk,
    private readonly path: string,
  ) {
    this.ahead = path.split('/');
    this.ownPartsAhead = this.ahead.length;
    this.area = roots.root;
    if (this.ahead.length > DEPTH_MAX) throw this.tooDeep();
  }

  /** For system calls, until the walk is closed. */
  get target(): string {
    return `${this.anchor}/${this.name}`;
  }

  /** Where the path leads, relative to the workspace, with the links so far resolved. */
  get resolved(): string {
    const parts = [...this.folders.map(({ name }) => name), this.name, ...this.ahead];
    return parts.filter((part) => part !== '.').join('/') || '.';
  }

  /** Goes to the last part, which may be a link or absent. False if a folder on the way is. */
  async advance({ create = false } = {}): Promise<boolean> {
    while (this.ahead.length > 0) {
      this.takeName();
      if (this.name === '..') await this.leave();
      else if (this.name === '.' || this.enterRoot()) this.name = '.';
      else if (this.ahead.length > 0 && !(await this.enter(create))) return false;
    }
    return true;
  }

  /** Opens what the path leads to, or gives undefined when nothing is there. */
  async open(flags: number): Promise<number | undefined> {
    while (await this.advance()) {
      try {
        return await this.disk.open(this.target, flags);
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return this.absent();
        if (!(await this.follow())) throw error;
      }
    }
    return undefined;
  }

  /** If the walk stands at a link, puts the link's parts ahead. */
  async follow(): Promise<boolean> {
    const link = await readlink(this.target).catch(ignoring('EINVAL', 'ENOENT'));
    if (link === undefined) return false;
    this.linkCount += 1;
    if (this.linkCount > LINKS_MAX) throw cannotUse(this.path, 'its links go round in a loop');
    const rest = link.startsWith('/') ? await this.restartAt(link) : link;
    this.ahead.unshift(...rest.split('/').map((part) => part || '.'));
    return true;
  }

  /** Nothing is where the walk stands, which is refused if a link led there. */
  absent(): undefined {
    if (this.isInLink) throw cannotUse(this.path, 'it goes through a link that leads nowhere');
  }

  async close(): Promise<void> {
    while (this.folders.length > 0) await this.pop();
  }

  private get anchor(): string {
    return this.folders.at(-1)?.anchor ?? this.roots.root;
  }

  private get isShared(): boolean {
    return this.area !== this.roots.root;
  }

  private takeName(): void {
    this.isInLink = this.ahead.length > this.ownPartsAhead;
    if (!this.isInLink) this.ownPartsAhead -= 1;
    this.name = this.ahead.shift() ?? '.';
  }

  private enterRoot(): boolean {
    if (this.folders.length > 0) return false;
    const { teamRoot, skillsRoot } = this.roots;
    const keptRoot = keptFolderOf(this.roots, this.name);
    if (keptRoot) this.area = keptRoot;
    else if (this.name === SKILLS_FOLDER) this.area = skillsRoot;
    else if (this.name === TEAM_FOLDER && teamRoot) this.area = teamRoot;
    else return false;
    this.folders.push({ name: this.name, anchor: this.area });
    return true;
  }

  private async enter(create: boolean): Promise<boolean> {
    if (this.folders.length >= DEPTH_MAX) throw this.tooDeep();
    const { name, target } = this;
    try {
      const descriptor = await this.disk.open(target, OPEN_FOLDER);
      this.folders.push({ name, descriptor, anchor: anchorOf(descriptor, target) });
      return true;
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') {
        if (await this.follow()) return true;
        throw error;
      }
    }
    this.absent();
    if (!create) return false;
    await mkdir(target).catch(ignoring('EEXIST'));
    return this.enter(false);
  }

  // A link in a shared folder may be another member's work, so it never leads to private files.
  private async leave(): Promise<void> {
    if (this.folders.length <= (this.isShared ? 1 : 0)) throw outside(this.path);
    await this.pop();
    this.name = '.';
  }

  private async restartAt(link: string): Promise<string> {
    const inside = fromAbsolute(this.roots, link);
    const start = this.isShared ? this.folders[0]?.name : undefined;
    const rest = start && inside !== undefined ? below(start, inside) : inside;
    if (rest === undefined) throw outside(this.path);
    while (this.folders.length > (start ? 1 : 0)) await this.pop();
    return rest;
  }

  private async pop(): Promise<void> {
    const descriptor = this.folders.pop()?.descriptor;
    if (descriptor !== undefined) await this.disk.close(descriptor);
  }

  private tooDeep(): Error {
    return cannotUse(this.path, `it is more than ${DEPTH_MAX} folders deep`);
  }
}
