import { Global, Module } from '@nestjs/common';
import { Bus, Responder } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Knowledge } from '#knowledge-tools';
import { provide, ServiceSettings } from '#service';
import { Authenticator } from '../calls/authenticator.ts';
import { BatchRunner } from '../calls/batch-runner.ts';
import { CallOutcomes } from '../calls/call-outcomes.ts';
import { CallPipeline } from '../calls/call-pipeline.ts';
import { Callers } from '../calls/callers.ts';
import { Catalogue } from '../calls/catalogue/catalogue.ts';
import { SupervisorClient } from '../calls/runs/supervisor-client.ts';
import { CallRoutes } from './call-routes.ts';
import { Door } from './door.ts';
import { McpEndpoint } from './mcp/mcp-endpoint.ts';
import { RunRoutes } from './run-routes.ts';
import { SessionRoutes } from './session-routes.ts';

const providers = [
  provide(Door, [Authenticator, Responder]),
  provide(CallRoutes, [Door, Callers, Catalogue, CallPipeline, BatchRunner, CallOutcomes]),
  provide(RunRoutes, [Door, SupervisorClient, CallOutcomes]),
  provide(SessionRoutes, [Door, SupervisorClient, Knowledge, Clock]),
  provide(
    McpEndpoint,
    [
      Bus,
      ServiceSettings,
      ConfigCache,
      Authenticator,
      Callers,
      Catalogue,
      CallPipeline,
      CallOutcomes,
    ],
    (bus, settings, config, authenticator, callers, catalogue, pipeline, outcomes) => {
      const { workspaceRoot } = settings;
      const parts = { authenticator, callers, catalogue, pipeline, outcomes, workspaceRoot };
      return new McpEndpoint(bus, settings, config, parts);
    },
  ),
];

/** Translates, authenticates, and hands over. */
@Global()
@Module({ providers, exports: providers })
export class FrontEndsModule {}
