import {
  applyDecorators,
  Controller,
  HttpCode,
  SetMetadata,
  UseGuards,
  UsePipes,
} from '@nestjs/common';
import { ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import type { Shape } from '#contracts';
import type { Principal } from '../../calls/access.ts';
import { AdminGuard, ADMITTED_KINDS } from './admin.guard.ts';
import { shapeComponent } from './components.ts';
import { ValidationPipe } from './validation.pipe.ts';

type Kind = Principal['kind'];

/** Says which kinds of key a route takes beside the master's, in place of its controller's. */
export const Admits = (...kinds: Kind[]): ClassDecorator & MethodDecorator =>
  SetMetadata(ADMITTED_KINDS, [...new Set([...kinds, 'master'])]);

/**
 * Routes under `/v1/admin`, for the master and for a tenant's administrators, or other `kinds` too.
 * A `:tenant` in the path must be the key's own. Bodies and queries with a class are validated.
 */
export const AdminController = (
  path: string,
  { kinds = [] }: { kinds?: Kind[] } = {},
): ClassDecorator =>
  applyDecorators(
    Controller(`v1/admin/${path}`),
    Admits('admin', ...kinds),
    UseGuards(AdminGuard),
    UsePipes(new ValidationPipe()),
  );

/** Documents a route and its reply: a message from `proto/`, or a `component`. */
export const Replies = (reply: Shape | { $ref: string }, summary = ''): MethodDecorator =>
  applyDecorators(
    HttpCode(200),
    ApiOperation({ summary }),
    ApiOkResponse({
      description: 'Done.',
      schema: '$ref' in reply ? reply : shapeComponent(reply),
    }),
  );
