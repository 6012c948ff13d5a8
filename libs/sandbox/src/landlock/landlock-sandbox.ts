import { Fault, type Result, unwrap } from '#contracts';
import type { SandboxHome } from '../home.ts';
import { launch, repeatFlag } from '../launcher/launch.ts';
import { findLauncher } from '../launcher/launcher-program.ts';
import { inScratch, LOCAL_PATH, localShell } from '../launcher/local-process.ts';
import { portEntrance, throughGate } from '../network/way-out.ts';
import { isWithin, realPath } from '../paths.ts';
import { type Concealment, ReadPaths } from '../read-paths.ts';
import type { CommandOutcome, Sandbox, SandboxCommand } from '../sandbox.ts';
import { probeKernel } from './kernel-probe.ts';
import { DEVICES, systemPaths } from './system-paths.ts';

export interface LandlockOptions extends Concealment {
  /** Behaves as on a kernel with this Landlock version. */
  abiMax?: number;
}

/** The service's own `PATH` counts only where the configuration has made it readable. */
function searchPath({ readPaths = [], isolated }: SandboxCommand): string[] {
  const inherited = isolated ? [] : (process.env.PATH ?? '').split(':');
  const readable = inherited.filter((folder) => readPaths.some((path) => isWithin(folder, path)));
  return [...new Set([...LOCAL_PATH, ...readable])];
}

/** Confines a command with Landlock and seccomp, which need no privilege and no namespace. */
export class LandlockSandbox implements Sandbox {
  private readonly readPaths: ReadPaths;
  private readonly abiFlags: string[];
  private system?: string[];
  private checked?: Result<string[]>;

  constructor({ abiMax, ...concealment }: LandlockOptions = {}) {
    this.readPaths = new ReadPaths(concealment);
    this.abiFlags = abiMax === undefined ? [] : [`--abi-max=${abiMax}`];
  }

  async check(): Promise<Result<string[]>> {
    if (this.checked?.ok) return this.checked;
    const launcher = await findLauncher();
    this.checked = launcher.ok ? await probeKernel(launcher.value, this.abiFlags) : launcher;
    return this.checked;
  }

  shell(script: string): string[] {
    return localShell(script);
  }

  async run(command: SandboxCommand): Promise<CommandOutcome> {
    const checked = await this.check();
    if (!checked.ok) {
      throw new Fault('unavailable', `The landlock sandbox is unusable. ${checked.error.message}`);
    }
    const launcher = unwrap(await findLauncher());
    return throughGate(await portEntrance('127.0.0.1'), command.network, (gateFlags) =>
      inScratch(command, searchPath(command), (setting) =>
        launch(launcher, [...this.flagsFor(command, setting.home), ...gateFlags], command, setting),
      ),
    );
  }

  private flagsFor(command: SandboxCommand, home: SandboxHome): string[] {
    const { workspace, mounts = [], readPaths = [], listPaths = [] } = command;
    const folders = [{ path: workspace.root, access: workspace.access }, ...mounts];
    const withAccess = (access: string): string[] =>
      folders.filter((folder) => folder.access === access).map(({ path }) => realPath(path));
    this.system ??= this.readPaths.resolve(systemPaths());
    const readable = [...this.system, ...this.readPaths.resolve(readPaths), ...withAccess('ro')];
    return [
      ...this.abiFlags,
      ...repeatFlag('--read', [home.gitSettingsFile, ...readable]),
      ...repeatFlag(
        '--list',
        listPaths.filter((path) => this.readPaths.mayList(path)),
      ),
      ...repeatFlag('--write', [home.tmp, home.shm, ...withAccess('rw')]),
      ...repeatFlag('--device', DEVICES),
      `--memory-mb-max=${command.memoryMbMax ?? 0}`,
      `--processes-max=${command.processCountMax ?? 0}`,
    ];
  }
}
