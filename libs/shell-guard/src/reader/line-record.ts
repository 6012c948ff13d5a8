import { resolvePath } from '../text/paths.ts';
import { ABSENT, COMPUTED, INHERITED, PRIVATE } from '../text/unknown-text.ts';
import { NO_COMMAND, type Command, type Hazard } from './command.ts';
import type { Frame } from './frame.ts';
import { Budget, COMMANDS_MAX, TooComplex } from './limits.ts';

const STANDARD_INPUT = new Set(['-', '/dev/stdin', '/dev/fd/0', '/proc/self/fd/0']);
const MERELY_UNKNOWN = new RegExp(`[${COMPUTED}${INHERITED}${PRIVATE}]`, 'g');
const FIRST_PIPE_NUMBER = 63;

/** What has been learnt about a command line so far. */
export class LineRecord {
  readonly commands: Command[] = [];
  readonly budget = new Budget();
  /** What the line itself puts into files, in case it goes on to run them. */
  private readonly files = new Map<string, string>();

  /** What `exec <…` has made the input of all later commands. */
  shellInput?: string;

  add(frame: Frame, command: Partial<Command>): void {
    if (this.commands.length >= COMMANDS_MAX) throw new TooComplex();
    this.budget.spend([frame.site]);
    this.commands.push({ ...NO_COMMAND, site: frame.site, ...command });
  }

  warn(frame: Frame, hazard: Hazard, detail?: string): void {
    this.commands.push({ ...NO_COMMAND, site: frame.site, hazard, detail });
  }

  assign(frame: Frame, name: string, values: readonly string[]): void {
    this.budget.spend(values);
    frame.scope.set(name, values);
    this.add(frame, { assigns: values.map((value) => ({ name, value })) });
  }

  resolve(frame: Frame, paths: readonly string[]): string[] {
    return frame.scope.get('PWD').flatMap((directory) => {
      return paths.filter(Boolean).map((path) => {
        this.budget.spend([directory + path]);
        return resolvePath(directory, path);
      });
    });
  }

  /** A generated script is as opaque as any other file, so its unknown parts are no offence. */
  writeFile(frame: Frame, path: string, text: string, { append = false } = {}): void {
    const content = text.replace(MERELY_UNKNOWN, ABSENT);
    for (const resolved of this.resolve(frame, [path])) {
      if (resolved === '/dev/null') continue;
      const whole = append ? (this.files.get(resolved) ?? '') + content : content;
      this.budget.spend([content]);
      this.files.set(resolved, whole);
    }
  }

  /** Returns the path under which a process substitution offers its output. */
  openPipe(text: string): string {
    const path = `/dev/fd/${FIRST_PIPE_NUMBER + this.files.size}`;
    this.files.set(path, text);
    return path;
  }

  readFile(frame: Frame, path: string): string | undefined {
    if (STANDARD_INPUT.has(path)) {
      return this.shellInput === undefined
        ? frame.stdin
        : `${frame.stdin ?? ''}\n${this.shellInput}`;
    }
    if (this.files.size === 0) return undefined;
    const contents = this.resolve(frame, [path]).flatMap((name) => this.files.get(name) ?? []);
    this.budget.spend(contents);
    return contents.length > 0 ? contents.join('\n') : undefined;
  }
}
