import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import { Container, type WriterReply, type WriterRequest } from '#contracts';
import { RunningCommands } from './running-commands.ts';

@Controller()
export class OpenFilesController {
  constructor(private readonly commands: RunningCommands) {}

  @Handles(Container.findWriter)
  findWriter(request: WriterRequest): Promise<WriterReply> {
    return this.commands.findWriter(request);
  }
}
