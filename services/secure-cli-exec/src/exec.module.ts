import { Module } from '@nestjs/common';
import { Responder } from '#bus';
import { ConfigCache } from '#config-cache';
import { provide, provideToolHost, ServiceSettings } from '#service';
import { bindPack } from '#tool-kit';
import { ContainerFilesController } from './container-files/container-files.controller.ts';
import { ContainerFiles } from './container-files/container-files.ts';
import { CliRunner } from './credentialed/cli-runner.ts';
import { CustomToolRunner } from './custom-tools/custom-tool-runner.ts';
import { execPack } from './exec.pack.ts';
import { OpenFilesController } from './open-files/open-files.controller.ts';
import { RunningCommands } from './open-files/running-commands.ts';
import { CommandRunner } from './running/command-runner.ts';
import { SandboxInspector } from './running/sandbox-inspector.ts';
import { Sandboxes } from './running/sandboxes.ts';

@Module({
  controllers: [ContainerFilesController, OpenFilesController],
  providers: [
    provide(Sandboxes, [ServiceSettings]),
    provide(SandboxInspector, [ConfigCache, Sandboxes]),
    provide(RunningCommands, [Responder], ({ id }) => new RunningCommands(id)),
    provide(CommandRunner, [Sandboxes, ConfigCache, ServiceSettings, RunningCommands]),
    provide(CliRunner, [CommandRunner, ConfigCache, ServiceSettings]),
    provide(ContainerFiles, [CommandRunner, ConfigCache, ServiceSettings]),
    provideToolHost([CommandRunner, CliRunner, ConfigCache], (commands, clis, config) => [
      bindPack(execPack, { commands, clis }),
      new CustomToolRunner(commands, config),
    ]),
  ],
})
export class ExecModule {}
