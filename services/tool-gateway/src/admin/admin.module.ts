import { Global, Module } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import { provide } from '#service';
import { Catalogue } from '../calls/catalogue/catalogue.ts';
import { BridgedWarnings } from './bridged-warnings.ts';
import { PolicyClient } from './kit/index.ts';
import { GraphController } from './knowledge/graph.controller.ts';
import { SkillsController } from './knowledge/skills.controller.ts';
import { VaultController } from './knowledge/vault.controller.ts';
import { McpAccessController } from './mcp/access.controller.ts';
import { McpServersController } from './mcp/servers.controller.ts';
import { ConfigurationController } from './routes/configuration.controller.ts';
import { credentialsController } from './routes/credentials.controller.ts';
import { DiagnosisController } from './routes/diagnosis.controller.ts';
import { ExplainController } from './routes/explain.controller.ts';
import { KeysController } from './routes/keys.controller.ts';
import { PlatformController } from './routes/platform.controller.ts';
import { ResourceClient } from './routes/resource-client.ts';
import { resourceController } from './routes/resource.controller.ts';
import { RESOURCE_ROUTES } from './routes/resources.ts';
import { SecretsController } from './routes/secrets.controller.ts';
import { TenantsController } from './routes/tenants.controller.ts';

@Global()
@Module({
  controllers: [
    ConfigurationController,
    PlatformController,
    TenantsController,
    ...RESOURCE_ROUTES.map(resourceController),
    ...RESOURCE_ROUTES.filter((route) => route.hasCredentials).map(credentialsController),
    SecretsController,
    KeysController,
    ExplainController,
    DiagnosisController,
    VaultController,
    GraphController,
    SkillsController,
    McpServersController,
    McpAccessController,
  ],
  providers: [
    provide(PolicyClient, [Bus, ConfigCache]),
    provide(BridgedWarnings, [ConfigCache, Catalogue]),
    provide(ResourceClient, [PolicyClient, BridgedWarnings]),
  ],
  exports: [PolicyClient, BridgedWarnings],
})
export class AdminModule {}
