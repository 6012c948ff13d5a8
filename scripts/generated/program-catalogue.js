// Generated from libs/local-servers/src/programs/program-catalogue.ts.
export const PROGRAMS = {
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
function factsFor({ id, major }) {
    const facts = PROGRAMS[id];
    if (major === undefined)
        return { ...facts, wanted: `${facts.versionMin.join('.')} or later` };
    return {
        ...facts,
        wanted: `${major}, which wrote the data folder`,
        debianPackage: `postgresql-${major}`,
        brewFormula: `postgresql@${major}`,
    };
}
export function describeMissing(missing) {
    const all = missing.map(factsFor);
    const list = (key) => all.map((facts) => facts[key]).join(' ');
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
