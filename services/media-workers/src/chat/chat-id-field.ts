import { z } from 'zod';

/** It becomes part of a URL's path, where dots and slashes would lead to another route. */
export const chatIdField = z
  .union([z.string().regex(/^[^./\\][^/\\]{0,254}$/), z.int()])
  .optional()
  .describe('The current chat unless given.');
