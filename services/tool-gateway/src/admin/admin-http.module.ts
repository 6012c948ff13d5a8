import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { parseJson } from '#contracts';
import { describeApi } from './openapi.controller.ts';

// `curl -d` calls its body a form, whatever it holds.
const JSON_TYPES = [
  'application/json',
  'application/merge-patch+json',
  'application/x-www-form-urlencoded',
];

export function configureAdminHttp(app: NestFastifyApplication): void {
  app.useBodyParser(JSON_TYPES, {}, (_request, body, done) =>
    done(null, body.length === 0 ? undefined : parseJson(body)),
  );
  let description: string | undefined;
  app
    .getHttpAdapter()
    .getInstance()
    .get('/openapi.json', (_request, reply) => {
      description ??= JSON.stringify(describeApi(app));
      return reply.type('application/json').send(description);
    });
}
