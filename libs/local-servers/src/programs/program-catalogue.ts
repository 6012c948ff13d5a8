// The bootstrap script uses a compiled copy of this file, so it must import nothing.
export type ProgramId = 'nats' | 'postgres';

interface ProgramFacts {
  title: string;
  executable: string;
  /** Programs that must be in the same folder. */
  companions: string[];
  versionMin: [major: number, minor?: number];
  /** Where installers put it off the PATH. A `*` matches any text within one name. */
  folders: string[];
  debianPackage: string;
  brewFormula: string;
  dockerCommand: string;
  flag: string;
}

export const PROGRAMS: Record<ProgramId, ProgramFacts> = {
  nats: {
    title: 'NATS',
    executable: 'nats-server',
    companions: [],
    versionMin: [2, 9],
    folders: ['/usr/sbin', '/usr/local/sbin', '/usr/local/bin', '/opt/homebrew/bin'],
    debianPackage: 'nats-server',
    brewFormula: 'nats-server',
    dockerCommand: 'docker run -d -p 127.0.0.1:4222:4222 nats:2 --jetstream',
    flag: '--nats-url nats://127.0.0.1:4222',
  },
  postgres: {
    title: 'Postgres',
    executable: 'postgres',
    companions: ['initdb'],
    versionMin: [14],
    folders: [
      '/usr/lib/postgresql/*/bin',
      '/usr/pgsql-*/bin',
      '/usr/local/pgsql/bin',
      '/opt/homebrew/opt/postgresql*/bin',
      '/usr/local/opt/postgresql*/bin',
      '/home/linuxbrew/.linuxbrew/opt/postgresql*/bin',
      '/Applications/Postgres.app/Contents/Versions/*/bin',
    ],
    debianPackage: 'postgresql',
    brewFormula: 'postgresql@17',
    dockerCommand: 'docker run -d -p 127.0.0.1:5432:5432 -e POSTGRES_PASSWORD=local postgres:17',
    flag: '--database-url postgres://postgres:local@127.0.0.1:5432/postgres',
  },
};

export interface Missing {
  id: ProgramId;
  /** Set when existing data needs this major version. */
  major?: number;
  reasons: string[];
}

function factsFor({ id, major }: Missing): ProgramFacts & { wanted: string } {
  const facts = PROGRAMS[id];
  if (major === undefined) return { ...facts, wanted: `${facts.versionMin.join('.')} or later` };
  return {
    ...facts,
    wanted: `${major}, which wrote the data folder`,
    debianPackage: `postgresql-${major}`,
    brewFormula: `postgresql@${major}`,
  };
}

export function describeMissing(missing: readonly Missing[]): string {
  const all = missing.map(factsFor);
  const list = (key: 'debianPackage' | 'brewFormula' | 'flag'): string =>
    all.map((facts) => facts[key]).join(' ');
  return [
    'Toolplane needs programs that are not on this machine:',
    ...missing.flatMap((entry) => {
      const { title, wanted } = factsFor(entry);
      return [`  - ${title} ${wanted}`, ...entry.reasons.map((reason) => `      ${reason}`)];
    }),
    'Install them, then try again:',
    `  Debian, Ubuntu: sudo apt-get update && sudo apt-get install -y ${list('debianPackage')}`,
    `  macOS:          brew install ${list('brewFormula')}`,
    `  Docker:         ${all.map((facts) => facts.dockerCommand).join(' && ')}`,
    `                  npm start -- ${list('flag')}`,
  ].join('\n');
}
