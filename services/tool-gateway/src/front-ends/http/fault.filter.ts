import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { failureOf } from '#bus';
import { type ErrorCode, type Failure, isFault, messageOf } from '#contracts';

const HTTP_STATUS: Record<ErrorCode, number> = {
  bad_request: 400,
  unauthenticated: 401,
  unknown_agent: 404,
  unknown_tool: 404,
  not_found: 404,
  invalid_arguments: 400,
  denied: 403,
  auth_required: 403,
  rate_limited: 429,
  quota_exceeded: 507,
  conflict: 409,
  too_large: 413,
  overloaded: 503,
  timeout: 504,
  cancelled: 409,
  tool_failed: 422,
  unavailable: 503,
  outcome_unknown: 502,
  internal: 500,
};

/** For the errors of the framework, which have only a status. */
const CODES: Record<number, ErrorCode> = {
  401: 'unauthenticated',
  403: 'denied',
  404: 'not_found',
  413: 'too_large',
};

export function withStatus(reply: FastifyReply, { code, retry_after_ms }: Failure): FastifyReply {
  if (retry_after_ms) reply.header('retry-after', Math.ceil(retry_after_ms / 1000));
  if (code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  return reply.status(HTTP_STATUS[code]);
}

export function sendError(reply: FastifyReply, error: unknown): void {
  const failure = translate(error);
  if (reply.raw.headersSent) return void reply.raw.destroy();
  void withStatus(reply, failure).type('application/json').send({ error: failure });
}

/** Gives every HTTP error, the framework's too, the one form `{ error: { code, message } }`. */
@Catch()
export class FaultFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendError(host.switchToHttp().getResponse<FastifyReply>(), error);
  }
}

function translate(error: unknown): Failure {
  if (isFault(error)) return error.failure;
  const status =
    error instanceof HttpException
      ? error.getStatus()
      : (error as { statusCode?: number }).statusCode;
  if (status === undefined || status >= 500) return failureOf(error);
  return { code: CODES[status] ?? 'bad_request', message: messageOf(error) };
}
