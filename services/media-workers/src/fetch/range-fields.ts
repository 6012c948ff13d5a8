import { z } from 'zod';

const RANGE = String.raw` *[1-9]\d{0,8} *(- *([1-9]\d{0,8} *)?)?`;

/** The arguments that choose a part of a long document. */
export const rangeFields = {
  pages: z
    .union([
      z
        .string()
        .max(200)
        .regex(new RegExp(`^${RANGE}(,${RANGE})*$`)),
      z.int().min(1),
    ])
    .optional()
    .describe('Pages of a PDF, or sheets or slides, such as "3", "201-250,300" or "201-".'),
  offset: z.int().min(0).default(0).describe('Characters to skip, to go on after a cut.'),
};
