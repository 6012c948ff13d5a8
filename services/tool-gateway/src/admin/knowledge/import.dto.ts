import { applyDecorators } from '@nestjs/common';
import { ApiBody } from '@nestjs/swagger';

import { Fault, type Shape } from '#contracts';

import { shapeComponent } from '../kit/components.ts';
import { ReadsOwnBody } from '../../hosted/files/unread-body.dto.ts';

/** Room for the largest skill in base64. */
export const IMPORT_BYTES_MAX = 32 * 1024 * 1024;
export const PAGE_SIZE = 100;
const BATCH_ITEMS_MAX = 1000;

/** For a route that reads a large message with `messageIn`. */
export const Takes = (shape: Shape): MethodDecorator =>
  applyDecorators(ReadsOwnBody(), ApiBody({ schema: shapeComponent(shape, 'request') }));

export function requireBatch(field: string, items: unknown[]): void {
  if (items.length >= 1 && items.length <= BATCH_ITEMS_MAX) return;
  const code = items.length === 0 ? 'bad_request' : 'too_large';
  throw new Fault(code, `${field} must be a list of 1 to ${BATCH_ITEMS_MAX} items.`);
}
