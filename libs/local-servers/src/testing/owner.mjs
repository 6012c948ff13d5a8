// A process that owns both servers, for tests to interrupt and kill. It runs the built library.
import { startNats, startPostgres } from '#local-servers';

const folder = process.argv[2];
const servers = await Promise.all([
  startNats({ folder, secret: 'for tests' }),
  startPostgres({ folder, disposable: true }),
]);
process.on('SIGINT', () => process.send('interrupted'));
process.send(servers.map(({ pid, port }) => ({ pid, port })));
