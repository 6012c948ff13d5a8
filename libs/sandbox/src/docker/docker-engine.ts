import type Docker from 'dockerode';
import { messageOf } from '#contracts';
import { withinTime } from '../containers/container.ts';

const REQUEST_TIMEOUT_MS = 60_000;

export const statusOf = (error: unknown): number | undefined =>
  (error as { statusCode?: number } | undefined)?.statusCode;

/** The way to a Docker engine: at `socketPath`, or else where `DOCKER_HOST` says. */
export class DockerEngine {
  private client?: Promise<Docker>;

  constructor(private readonly socketPath?: string) {}

  async ask<Answer>(request: (docker: Docker) => Promise<Answer>): Promise<Answer> {
    this.client ??= this.connect();
    const docker = await this.client;
    try {
      return await withinTime(request(docker), REQUEST_TIMEOUT_MS, 'The engine');
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
      const advice = 'Start Docker, or set DOCKER_HOST.';
      throw new Error(`The engine cannot be reached (${messageOf(error)}). ${advice}`);
    }
  }

  /** Gives undefined where the engine says that there is no such thing. */
  async find<Answer>(request: (docker: Docker) => Promise<Answer>): Promise<Answer | undefined> {
    try {
      return await this.ask(request);
    } catch (error) {
      if (statusOf(error) === 404) return undefined;
      throw error;
    }
  }

  async remove(container: string): Promise<void> {
    try {
      await this.find((docker) => docker.getContainer(container).remove({ force: true, v: true }));
    } catch (error) {
      const isBeingRemoved = statusOf(error) === 409;
      if (!isBeingRemoved) throw error;
    }
  }

  private async connect(): Promise<Docker> {
    const { default: Client } = await import('dockerode');
    const { socketPath } = this;
    return socketPath ? new Client({ socketPath, host: undefined }) : new Client();
  }
}
