import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import { provide, provideToolHost, ServiceSettings } from '#service';
import { bindPack } from '#tool-kit';
import { ContainerFilesController } from './container-files/container-files.controller.ts';
import { ContainerFiles } from './container-files/container-files.ts';
import { CliRunner } from './credentialed/cli-runner.ts';
import { CustomToolRunner } from './custom-tools/custom-tool-runner.ts';
import { execPack } from './exec.pack.ts';
import { WriterDesk } from './open-files/writer-desk.ts';
import { CommandRunner } from './running/command-runner.ts';
import { SandboxInspector } from './running/sandbox-inspector.ts';
import { Sandboxes } from './running/sandboxes.ts';

@Module({
  controllers: [ContainerFilesController],
  providers: [
    provide(Sandboxes, [ServiceSettings]),
    provide(SandboxInspector, [ConfigCache, Sandboxes]),
    provide(CommandRunner, [Sandboxes, ConfigCache, ServiceSettings]),
    provide(WriterDesk, [Bus, CommandRunner]),
    provide(CliRunner, [CommandRunner, ConfigCache, ServiceSettings]),
    provide(ContainerFiles, [CommandRunner, ConfigCache, ServiceSettings]),
    provideToolHost([CommandRunner, CliRunner, ConfigCache], (commands, clis, config) => [
      bindPack(execPack, { commands, clis }),
      new CustomToolRunner(commands, config),
    ]),
  ],
})
export class ExecModule {}
