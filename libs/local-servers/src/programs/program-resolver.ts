import { messageOf } from '#contracts';
import { type Fetch, fetchFromDebian } from './debian-source.ts';
import { fetchNatsRelease } from './nats-release-source.ts';
import { cacheFolder } from './program-cache.ts';
import { describeMissing, type Missing, type ProgramId, PROGRAMS } from './program-catalogue.ts';
import { findProgram, type Program, type Search } from './program-finder.ts';

const SOURCES: Record<ProgramId, ((request: Fetch) => Promise<void>)[]> = {
  nats: [(request) => fetchFromDebian('nats', request), fetchNatsRelease],
  postgres: [(request) => fetchFromDebian('postgres', request)],
};

interface Request extends Partial<Search> {
  say?: (line: string) => void;
}

async function findOrFetch(id: ProgramId, request: Request): Promise<Program | Missing> {
  const { env = process.env, major, say = (): void => undefined } = request;
  let found = await findProgram(id, { env, major });
  if (found.program) return found.program;
  if (env.TOOLPLANE_FETCH === 'off') {
    return { id, major, reasons: [...found.rejections, 'Not fetched: TOOLPLANE_FETCH is off'] };
  }

  const failures = new Set<string>();
  say(`${PROGRAMS[id].title} is not installed: fetching a private copy`);
  for (const fetchFrom of SOURCES[id]) {
    try {
      await fetchFrom({ env, major, say, cache: await cacheFolder(env) });
    } catch (error) {
      failures.add(`Not fetched: ${messageOf(error).replace(/\s*\n\s*/g, ' ')}`);
    }
    found = await findProgram(id, { env, major });
    if (found.program) {
      say(`Using ${found.program.path}`);
      return found.program;
    }
  }
  return { id, major, reasons: [...found.rejections, ...failures] };
}

export async function resolveProgram(id: ProgramId, request: Request): Promise<Program> {
  const outcome = await findOrFetch(id, request);
  if ('reasons' in outcome) throw new Error(describeMissing([outcome]));
  return outcome;
}

/** Finds or fetches each program, and names all that stay missing in one error. */
export async function ensurePrograms(
  ids: readonly ProgramId[],
  request: Omit<Request, 'major'> = {},
): Promise<void> {
  const outcomes = await Promise.all(ids.map((id) => findOrFetch(id, request)));
  const missing = outcomes.filter((outcome) => 'reasons' in outcome);
  if (missing.length > 0) throw new Error(describeMissing(missing));
}
