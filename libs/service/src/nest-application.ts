import 'reflect-metadata';
import type { RequestListener } from 'node:http';
import { type DynamicModule, type INestApplicationContext, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { NatsTransport, PassFaults } from '#bus';
import { Clock } from '#concurrency';
import { MESSAGE_BYTES_MAX } from '#contracts';
import { ToolHost } from '#tool-kit';
import type { ServiceDefinition } from './definition.ts';
import { DiagnosisController } from './diagnosis/diagnosis.controller.ts';
import type { Infrastructure } from './infrastructure.ts';
import { ToolHostController } from './tool-host.controller.ts';

const OPTIONS = { logger: false, abortOnError: false } as const;
/** An id is at most 255 bytes, and a URL spends three characters on a byte. */
const URL_PARAMETER_LENGTH_MAX = 1_024;

export interface NestApplication {
  context: INestApplicationContext;
  /** Starts answering on NATS. Returns the handler of HTTP requests, if the service has one. */
  listen(): Promise<RequestListener | undefined>;
}

@Module({})
class RootModule {}

function rootModule(definition: ServiceDefinition, infrastructure: Infrastructure): DynamicModule {
  const { settings, clock, bus, responder, config, database, events } = infrastructure;
  const parts = [infrastructure, settings, bus, responder, config, database, events];
  const providers = [
    { provide: Clock, useValue: clock },
    ...parts
      .filter((part) => !!part)
      .map((part) => ({ provide: part.constructor, useValue: part })),
  ];
  const hostsTools = definition.workers?.includes(ToolHost);
  return {
    module: RootModule,
    global: true,
    imports: [definition.module],
    controllers: [DiagnosisController, ...(hostsTools ? [ToolHostController] : [])],
    providers,
    exports: providers,
  };
}

export async function createNestApplication(
  definition: ServiceDefinition,
  infrastructure: Infrastructure,
  httpUrl = '',
): Promise<NestApplication> {
  const root = rootModule(definition, infrastructure);
  const strategy = new NatsTransport(infrastructure.bus, infrastructure.responder);
  if (!definition.configureHttp) {
    const context = await NestFactory.createMicroservice(root, { ...OPTIONS, strategy });
    context.useGlobalFilters(new PassFaults());
    return { context, listen: () => context.listen().then(() => undefined) };
  }

  const { FastifyAdapter } = await import('@nestjs/platform-fastify');
  const adapter = new FastifyAdapter({
    bodyLimit: MESSAGE_BYTES_MAX,
    routerOptions: { maxParamLength: URL_PARAMETER_LENGTH_MAX },
  });
  const context = await NestFactory.create<NestFastifyApplication>(root, adapter, OPTIONS);
  const microservice = context.connectMicroservice({ strategy }, { deferInitialization: true });
  microservice.useGlobalFilters(new PassFaults());
  await definition.configureHttp(context, httpUrl);
  return {
    context,
    async listen() {
      await microservice.listen();
      await context.init();
      const fastify = adapter.getInstance();
      await fastify.ready();
      return (request, response) => fastify.routing(request, response);
    },
  };
}
