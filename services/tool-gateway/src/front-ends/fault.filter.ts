import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { failureOf } from '#bus';
import { type ErrorCode, type Failure, isFault, messageOf } from '#contracts';
import { withStatus } from './http-door.ts';

const CODES: Record<number, ErrorCode> = {
  401: 'unauthenticated',
  403: 'denied',
  404: 'not_found',
  413: 'too_large',
};

/** Gives every HTTP error, the framework's too, the one form `{ error: { code, message } }`. */
@Catch()
export class FaultFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const failure = translate(error);
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    if (reply.raw.headersSent) return void reply.raw.destroy();
    void withStatus(reply, failure).type('application/json').send({ error: failure });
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
