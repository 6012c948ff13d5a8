import { z } from 'zod';
import { headerName, variableName } from './common.schema.ts';

const TOKEN_LENGTH_MAX = 4_096;
const NEEDED = { env: [], pat: ['token', 'host_scope'], ssh_key: ['key', 'host_scope'] } as const;

const hidden = z.string().meta({ format: 'password' });
const oneLine = hidden.regex(/^\P{Cc}*$/u, 'must not hold control characters');

/** One user's credential for a CLI or an MCP server. It is never part of a file or a snapshot. */
export const userCredentialSchema = z
  .strictObject({
    credential_type: z.enum(['env', 'pat', 'ssh_key']).default('env'),
    token: oneLine.min(1).max(TOKEN_LENGTH_MAX).optional(),
    key: hidden.includes('PRIVATE KEY-----', 'must be a private key in PEM form').optional(),
    host_scope: z
      .string()
      .regex(
        /^([^\s/@*:]+|\[[\da-f:]+\])(:\d+)?$/i,
        'must be one host, such as github.com or host:8443',
      )
      .optional(),
    env: z.record(variableName, hidden).default({}),
    headers: z.record(headerName, oneLine).default({}),
  })
  .superRefine((credential, context) => {
    const type = credential.credential_type;
    for (const field of NEEDED[type].filter((name) => credential[name] === undefined)) {
      context.addIssue({ code: 'custom', path: [field], message: `is required for a ${type}` });
    }
    if (type === 'env' && Object.keys({ ...credential.env, ...credential.headers }).length === 0) {
      context.addIssue({ code: 'custom', message: 'needs env or headers, or a credential_type' });
    }
  });
export type UserCredential = z.output<typeof userCredentialSchema>;
