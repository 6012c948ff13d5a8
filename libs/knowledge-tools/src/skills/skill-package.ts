import { decodeFile } from '#charset';
import { Fault, isJsonObject } from '#contracts';
import { normalisePath } from '#workspace';

import { parseMarkdown } from '../markdown/front-matter.ts';
import { digestOf } from '../store/scope.ts';

export const SKILL_FILE = 'SKILL.md';
export const SKILL_BYTES_MAX = 20 * 1024 * 1024;
export const SKILL_FILES_MAX = 1000;
const INSTRUCTIONS_BYTES_MAX = 100 * 1024;
const FILE_BYTES_MAX = 2 * 1024 * 1024;
const NAME_LENGTH_MAX = 64;
const DESCRIPTION_LENGTH_MAX = 4096;
const PATH_BYTES_MAX = 255;
const SLUG_PATTERN = /^[a-z0-9][a-z0-9-]*[a-z0-9]$/;

export interface SkillFile {
  path: string;
  content: Buffer;
  executable: boolean;
}

export interface SkillPackage {
  slug: string;
  name: string;
  description: string;
  files: SkillFile[];
  digest: string;
}

export const badSkill = (cause: string): Fault =>
  new Fault('tool_failed', `This is not a valid skill: ${cause}`);

export function requireSkillFileFits(path: string, size: number): void {
  const bytesMax = path === SKILL_FILE ? INSTRUCTIONS_BYTES_MAX : FILE_BYTES_MAX;
  if (size > bytesMax)
    throw badSkill(`${path} is too large: ${size} bytes, over the limit of ${bytesMax}.`);
}

export function requireSkillFits(fileCount: number, bytes: number): void {
  if (fileCount > SKILL_FILES_MAX) throw badSkill(`it has more than ${SKILL_FILES_MAX} files.`);
  if (bytes > SKILL_BYTES_MAX)
    throw badSkill(`it is too large, over ${SKILL_BYTES_MAX} bytes in all.`);
}

/** Checks a folder's files against the SKILL.md format. Their bytes are kept as they are. */
export async function packageSkill(given: readonly SkillFile[]): Promise<SkillPackage> {
  const files = given.map((file) => ({ ...file, path: skillPath(file.path) }));
  files.sort((one, other) => (one.path < other.path ? -1 : 1));
  for (const { path, content } of files) requireSkillFileFits(path, content.length);
  requireSkillFits(
    files.length,
    files.reduce((total, { content }) => total + content.length, 0),
  );
  requireDistinct(files.map(({ path }) => path));

  const instructions = files.find(({ path }) => path === SKILL_FILE);
  if (!instructions) throw badSkill(`it has no ${SKILL_FILE}.`);
  const listing = files.map(({ path, content, executable }) => [
    path,
    digestOf(content),
    executable,
  ]);
  const header = parseHeader(await instructionsOf(instructions.content));
  return { ...header, files, digest: digestOf(JSON.stringify(listing)) };
}

export function skillPath(path: string): string {
  const normal = normalisePath(path);
  if (/^(\/|\.\.?(\/|$))/.test(normal))
    throw badSkill(`the path ${path} leaves the skill's folder.`);
  if (/[\0-\x1F\p{Surrogate}]/u.test(normal) || Buffer.byteLength(normal) > PATH_BYTES_MAX) {
    throw badSkill(
      `${JSON.stringify(path)} must be printable and at most ${PATH_BYTES_MAX} bytes.`,
    );
  }
  return normal;
}

function requireDistinct(paths: string[]): void {
  const folders = new Set(
    paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
  const clash = paths.find((path, index) => paths[index + 1] === path || folders.has(path));
  if (clash) throw badSkill(`${clash} is there twice, or is both a file and a folder.`);
}

export async function instructionsOf(content: Buffer): Promise<string> {
  const text = await decodeFile(content);
  if (text === undefined) throw badSkill(`${SKILL_FILE} is not a text file.`);
  return text;
}

/** Published skills often have a bare colon in their description, which other clients put up with. */
const quoteDescription = (text: string): string =>
  text.replace(
    /^description: +([^\s"'[{|>].*: .*)$/m,
    (_, value: string) => `description: ${JSON.stringify(value.trim())}`,
  );

function parseHeader(text: string): Pick<SkillPackage, 'slug' | 'name' | 'description'> {
  const strict = parseMarkdown(text);
  const parsed = strict.ok ? strict : parseMarkdown(quoteDescription(text));
  if (!parsed.ok) throw badSkill(`${SKILL_FILE}: ${parsed.error.message}`);
  const { properties } = parsed.value;
  if (!isJsonObject(properties)) {
    throw badSkill(
      `${SKILL_FILE} must open with front matter: a name and a description between --- lines.`,
    );
  }
  const field = (key: string, lengthMax: number): string => {
    const value = properties[key];
    const stated =
      typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
    if (stated !== '' && stated.length <= lengthMax) return stated;
    throw badSkill(
      `the front matter of ${SKILL_FILE} needs a ${key} of 1 to ${lengthMax} characters.`,
    );
  };
  const name = field('name', NAME_LENGTH_MAX);
  const slug = properties.slug === undefined ? slugOf(name) : field('slug', NAME_LENGTH_MAX);
  if (!SLUG_PATTERN.test(slug)) {
    const rule = 'two or more lower-case letters, digits and inner hyphens';
    throw badSkill(`its slug "${slug}" must be ${rule}. Set slug in the front matter.`);
  }
  return { slug, name, description: field('description', DESCRIPTION_LENGTH_MAX) };
}

export const slugOf = (name: string): string =>
  (
    name
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  ).join('-');
