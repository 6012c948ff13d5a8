import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import { Container, type ContainerFileReply, type ContainerFileRequest } from '#contracts';
import { ContainerFiles } from './container-files.ts';

@Controller()
export class ContainerFilesController {
  constructor(private readonly files: ContainerFiles) {}

  @Handles(Container.accessFile)
  accessFile(request: ContainerFileRequest): Promise<ContainerFileReply> {
    return this.files.access(request);
  }
}
