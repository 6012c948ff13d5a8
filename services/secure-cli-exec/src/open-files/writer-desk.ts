import { type Bus, readRequest, Responder } from '#bus';
import { Container } from '#contracts';
import type { Worker } from '#service';
import type { CommandRunner } from '../running/command-runner.ts';

/** Answers for this replica's commands until the last of them has ended. */
export class WriterDesk implements Worker {
  private readonly responder: Responder;

  constructor(
    bus: Bus,
    private readonly commands: CommandRunner,
  ) {
    this.responder = new Responder(bus);
  }

  start(): void {
    const { running } = this.commands;
    this.responder.answer(`${Container.findWriter.subject}.${running.replica}`, (envelope) =>
      running.findWriter(readRequest(Container.findWriter, envelope)),
    );
  }

  stop(): Promise<void> {
    return this.responder.withdraw();
  }
}
