import { expect, it } from '@jest/globals';
import { clientFor } from './issuer.ts';

const REGISTERED = { client_id: 'registered' };

it.each([
  ['https://plane.test', true, {}, 'https://plane.test/v1/mcp/oauth/client.json'],
  ['https://plane.test', true, { registration: 'dynamic' }, 'registered'],
  ['https://plane.test', true, { client_id: 'configured' }, 'configured'],
  ['https://plane.test', false, {}, 'registered'],
  ['http://127.0.0.1:8080', true, {}, 'registered'],
])('at %s, where documents are taken: %s, and with %j, is %s', async (url, isTaken, oauth, id) => {
  const metadata: any = { client_id_metadata_document_supported: isTaken };
  expect((await clientFor(oauth as any, { metadata }, url, REGISTERED)).client_id).toBe(id);
});
