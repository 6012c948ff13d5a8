import { Module } from '@nestjs/common';
import { Responder } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { provide, provideToolHost, ServiceSettings } from '#service';
import { bindPack } from '#tool-kit';
import { ContainerFilesController } from './container-files/container-files.controller.ts';
import { ContainerFiles } from './container-files/container-files.ts';
import { CliRunner } from './credentialed/cli-runner.ts';
import { CustomToolRunner } from './custom-tools/custom-tool-runner.ts';
import { execPack } from './exec.pack.ts';
import { LastingSandboxes } from './lasting/lasting-sandboxes.ts';
import { routed } from './lasting/routed-runner.ts';
import { SandboxesController } from './lasting/sandboxes.controller.ts';
import { OpenFilesController } from './open-files/open-files.controller.ts';
import { RunningCommands } from './open-files/running-commands.ts';
import { CommandRunner } from './running/command-runner.ts';
import { SandboxInspector } from './running/sandbox-inspector.ts';
import { Sandboxes } from './running/sandboxes.ts';

@Module({
  controllers: [ContainerFilesController, OpenFilesController, SandboxesController],
  providers: [
    provide(Sandboxes, [ServiceSettings]),
    provide(SandboxInspector, [ConfigCache, Sandboxes]),
    provide(RunningCommands, [Responder], ({ id }) => new RunningCommands(id)),
    provide(
      LastingSandboxes,
      [Responder, ConfigCache, Clock],
      ({ id }, config, clock) => new LastingSandboxes(id, config, clock),
    ),
    provide(CommandRunner, [
      Sandboxes,
      LastingSandboxes,
      ConfigCache,
      ServiceSettings,
      RunningCommands,
    ]),
    provide(CliRunner, [CommandRunner, ConfigCache, ServiceSettings]),
    provide(ContainerFiles, [CommandRunner, LastingSandboxes, ConfigCache, ServiceSettings]),
    provideToolHost(
      [CommandRunner, CliRunner, LastingSandboxes, ConfigCache],
      (commands, clis, sandboxes, config) => [
        routed(sandboxes, bindPack(execPack, { commands, clis, sandboxes })),
        routed(sandboxes, new CustomToolRunner(commands, config)),
      ],
    ),
  ],
})
export class ExecModule {}
