import type Docker from 'dockerode';
import { Fault, isBug, isFault, messageOf } from '#contracts';

const REQUEST_TIMEOUT_MS = 60_000;

export const statusOf = (error: unknown): number | undefined =>
  (error as { statusCode?: number } | undefined)?.statusCode;

export const unusable = (error: unknown): unknown =>
  isFault(error) || isBug(error)
    ? error
    : new Fault('unavailable', `The docker sandbox is unusable. ${messageOf(error).trim()}`);

/** The way to a Docker engine: at `socketPath`, or else where `DOCKER_HOST` says. */
export class DockerEngine {
  private client?: Promise<Docker>;

  constructor(private readonly socketPath?: string) {}

  /** An engine that has hung must not hang its callers. */
  async ask<Answer>(request: (docker: Docker) => Promise<Answer>): Promise<Answer> {
    this.client ??= this.connect();
    const docker = await this.client;
    let timer: NodeJS.Timeout | undefined;
    const silence = new Promise<never>((_, reject) => {
      const complaint = `The engine gave no answer in ${REQUEST_TIMEOUT_MS / 1000} s.`;
      timer = setTimeout(() => reject(new Error(complaint)), REQUEST_TIMEOUT_MS);
    });
    try {
      return await Promise.race([request(docker), silence]);
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
      const advice = 'Start Docker, or set DOCKER_HOST.';
      throw new Error(`The engine cannot be reached (${messageOf(error)}). ${advice}`);
    } finally {
      clearTimeout(timer);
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
