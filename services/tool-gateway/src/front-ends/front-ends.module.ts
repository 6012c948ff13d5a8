import { Global, Module } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { provide, ServiceSettings } from '#service';
import { Authenticator } from '../calls/authenticator.ts';
import { CallOutcomes } from '../calls/call-outcomes.ts';
import { CallPipeline } from '../calls/call-pipeline.ts';
import { Callers } from '../calls/callers.ts';
import { Catalogue } from '../calls/catalogue/catalogue.ts';
import { Door } from '../calls/door.ts';
import { SpareAccounts } from '../calls/spare-accounts.ts';
import { Issuers } from '../calls/identity/issuers.ts';
import { SignIns } from '../calls/identity/sign-ins.ts';
import { HeldCalls } from '../calls/held/held-calls.ts';
import { Answers } from '../calls/questions/answers.ts';
import { Forwarder } from './forwarder.ts';
import { Router } from './http/router.ts';
import { KeyLogins } from './key-logins.ts';
import { ServerRoutesController } from './mcp-servers/server-routes.controller.ts';
import { McpEndpoint } from './mcp/mcp-endpoint.ts';
import { NatsController } from './nats.controller.ts';
import { PolicyClient } from './policy-client.ts';
import { PublicOperations } from './public-operations.ts';
import { RunsController } from './runs.controller.ts';
import { Handlers } from './serves.decorator.ts';
import { SessionsController } from './sessions.controller.ts';
import { SignInRoutes } from './sign-in/sign-in-routes.ts';
import { ToolsController } from './tools.controller.ts';

/** Less than the 30 or 60 s after which MCP clients commonly give up. */
const HELD_WAIT_MS = 20_000;

const providers = [
  provide(Handlers, [ModulesContainer]),
  provide(PublicOperations, [Authenticator, Handlers, Door]),
  provide(KeyLogins, [ServiceSettings, ConfigCache, Authenticator, SpareAccounts]),
  provide(PolicyClient, [Bus, ConfigCache]),
  provide(Forwarder, [Bus, ConfigCache, PolicyClient]),
  provide(SignInRoutes, [ConfigCache, ServiceSettings, Issuers, SignIns, Clock]),
  provide(Router, [Authenticator, Handlers, PublicOperations, Forwarder]),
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
      Answers,
      HeldCalls,
      Door,
    ],
    (
      bus,
      settings,
      config,
      authenticator,
      callers,
      catalogue,
      pipeline,
      outcomes,
      answers,
      held,
      door,
    ) => {
      const { workspaceRoot } = settings;
      const heldWaitMs = settings.wholeNumber('TOOLPLANE_MCP_HELD_WAIT_MS', HELD_WAIT_MS);
      const parts = {
        authenticator,
        callers,
        catalogue,
        pipeline,
        outcomes,
        answers,
        held,
        door,
        workspaceRoot,
        heldWaitMs,
      };
      return new McpEndpoint(bus, settings, config, parts);
    },
  ),
];

/** Translates, authenticates, and hands over. */
@Global()
@Module({
  controllers: [
    NatsController,
    ToolsController,
    RunsController,
    SessionsController,
    ServerRoutesController,
  ],
  providers,
  exports: providers,
})
export class FrontEndsModule {}
