// Writes the services' NATS permissions for the chart, which cannot run the code that derives them.
import fs from 'node:fs';
import { servicePermissions } from '../dist/libs/bus/src/index.js';

const FOLDER = 'deploy/helm/toolplane/files/generated';

fs.mkdirSync(FOLDER, { recursive: true });
fs.writeFileSync(
  `${FOLDER}/nats-permissions.json`,
  `${JSON.stringify(servicePermissions(), null, 2)}\n`,
);
