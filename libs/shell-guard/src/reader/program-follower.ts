import { copiesOf, downloadsOf, filesWrittenBy, pathsNamedBy } from '../programs/file-effects.ts';
import { commandsWithin, filesWrittenWithin, readInlineCode } from '../programs/inline-code.ts';
import { scriptLaunches, type Launch, type ScriptLaunch } from '../programs/launch.ts';
import { launchesOf } from '../programs/launches.ts';
import { commandsInMakefile } from '../programs/makefile.ts';
import { outputOf } from '../programs/output.ts';
import { isPureWrapper } from '../programs/wrappers.ts';
import { baseName, familyOf, listOf, programName } from '../text/names.ts';
import { hasGlob } from '../text/paths.ts';
import {
  ABSENT,
  DECODED,
  DOWNLOADED,
  WORD_BREAK,
  asAbsent,
  isKnown,
  knownPart,
} from '../text/unknown-text.ts';
import { applyBuiltin, assignAll } from './builtins.ts';
import type { Hazard } from './command.ts';
import { inBranch, type Frame } from './frame.ts';
import { WRAPPER_DEPTH_MAX } from './limits.ts';
import type { LineRecord } from './line-record.ts';
import { POSITIONAL } from './scope.ts';

/** `./tests/*.sh` can only name scripts of the workspace, which are opaque in any case. */
const WORKSPACE_SCRIPTS = /^(?!\.\.)[\w.][^\s]*\/[^/]*\.(sh|bash|py|js|mjs|rb|pl)$/;

function originHazard(text: string): Hazard | undefined {
  if (text.includes(DOWNLOADED)) return 'downloaded_code';
  return text.includes(DECODED) ? 'decoded_code' : undefined;
}

function programHazard(path: string): Hazard | undefined {
  const name = baseName(path);
  if (!isKnown(name) || path.includes(DECODED)) return originHazard(path) ?? 'unknown_program';
  if (path.startsWith('~') && path === name) return 'unknown_program';
  if (hasGlob(name) && !WORKSPACE_SCRIPTS.test(path)) return 'unknown_program';
  return programName(name) === name.toLowerCase() ? undefined : 'disguised_program';
}

const HELPER_VARIABLES = listOf(
  'PAGER GIT_PAGER MANPAGER EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR',
);

/** The pagers and editors that the line itself has chosen. */
const helperLaunches = ({ scope }: Frame): Launch[] =>
  scriptLaunches(HELPER_VARIABLES.flatMap((name) => scope.get(name, { unset: '' })));

/** Records a program with its final arguments, and follows it into whatever it starts. */
export class ProgramFollower {
  private readonly aliases = new Map<string, string>();

  constructor(
    private readonly record: LineRecord,
    private readonly readSource: (source: string, frame: Frame) => string,
  ) {}

  follow(argv: readonly string[], frame: Frame): string {
    const [first, ...args] = argv;
    if (first === undefined) return '';
    const { record } = this;
    record.budget.spend(argv);
    const path = first.replaceAll(ABSENT, '');
    const hazard = programHazard(path);
    if (hazard) record.warn(frame, hazard, path);

    const program = programName(path);
    const family = familyOf(program);
    const launches = launchesOf(family, args, frame.stdin);
    record.add(frame, {
      program,
      family,
      path,
      args,
      writes: record.resolve(frame, filesWrittenBy(family, args)),
      paths: record.resolve(frame, pathsNamedBy(family, args)),
      isFed: frame.stdin !== undefined || frame.isRedirected === true,
      isWrapper: isPureWrapper(family) && launches.length > 0,
    });
    applyBuiltin(program, args, frame, record);
    const output = outputOf(family, args, frame.stdin, (file) => record.readFile(frame, file));
    record.budget.spend([output]);
    this.recordFiles(family, args, output, frame);

    launches.push(...this.aliasLaunches(program, args));
    if (family === 'git' || family === 'man') launches.push(...helperLaunches(frame));
    if (path.includes('/')) launches.push({ kind: 'file', path, args, isProgram: true });
    const outputs = launches.map((launch) =>
      record.budget.descend(() => this.launch(launch, frame)),
    );
    const launched = outputs.join('');
    return isPureWrapper(family) && launched !== '' ? launched : output + launched;
  }

  private recordFiles(family: string, args: readonly string[], output: string, frame: Frame): void {
    const { record } = this;
    for (const file of downloadsOf(family, args)) record.writeFile(frame, file, DOWNLOADED);
    if (family === 'tee') for (const file of args) record.writeFile(frame, file, output);
    for (const [source, copy] of copiesOf(family, args)) {
      const content = record.readFile(frame, source);
      if (content !== undefined) record.writeFile(frame, copy, content);
    }
  }

  private aliasLaunches(program: string, args: readonly string[]): Launch[] {
    for (const definition of program === 'alias' ? args : []) {
      const equals = definition.indexOf('=');
      if (equals > 0) this.aliases.set(definition.slice(0, equals), definition.slice(equals + 1));
    }
    const source = this.aliases.get(program);
    // As in the shell, an alias does not apply to its own text.
    if (source === undefined || source.split(/\s/, 1)[0] === program) return [];
    return [{ kind: 'script', source: `${source} "$@"`, args }];
  }

  private launch(launch: Launch, outer: Frame): string {
    const frame = { ...outer, depth: outer.depth + 1, site: `${outer.site}/${launch.kind}` };
    switch (launch.kind) {
      case 'argv': {
        const own = launch.inSameShell ? frame : inBranch(frame);
        if (launch.argv.length > 0) this.checkDepth(frame);
        if (launch.directory) applyBuiltin('cd', [launch.directory], own, this.record);
        assignAll(launch.assignments ?? [], own, this.record);
        return this.follow(launch.argv, launch.takesInput ? { ...own, stdin: undefined } : own);
      }
      case 'script':
        return this.script(launch, frame);
      case 'code':
        return this.code(launch.language, launch.source, frame);
      case 'file': {
        const source = this.record.readFile(outer, launch.path);
        if (source === undefined) return '';
        const own = launch.path === '-' ? { ...frame, stdin: undefined } : frame;
        const shebang = launch.isProgram ? /^#!(?:\S*env +)?(\S+)/.exec(source)?.[1] : undefined;
        const language = launch.language ?? familyOf(programName(shebang ?? 'sh'));
        if (!language.endsWith('sh')) return this.code(language, source, own);
        return this.script({ ...launch, kind: 'script', source }, own);
      }
    }
  }

  private checkDepth(frame: Frame): void {
    if (frame.depth === WRAPPER_DEPTH_MAX + 1) this.record.warn(frame, 'too_deep');
  }

  private script(launch: ScriptLaunch, frame: Frame): string {
    const { source, name, args, inSameShell, isEval } = launch;
    this.checkDepth(frame);
    this.record.add(frame, { source });
    const isComputed = isEval && !isKnown(source.replaceAll(ABSENT, ''));
    const hazard = originHazard(source) ?? (isComputed ? 'computed_code' : undefined);
    const scope = inSameShell ? frame.scope : frame.scope.newShell();
    if (name !== undefined) scope.set('0', [name]);
    if (args?.length) scope.set(POSITIONAL, [args.join(WORD_BREAK)]);
    if (!hazard) return this.readSource(source, { ...frame, scope });
    // The unknown parts are reported once, under their own group. The rest is still judged.
    this.record.warn(frame, hazard);
    return this.readSource(asAbsent(source), { ...frame, scope });
  }

  private code(language: string, source: string, frame: Frame): string {
    this.record.budget.spend([source]);
    const isComputed = knownPart(source).trim() === '' && !isKnown(source.replaceAll(ABSENT, ''));
    const hazard = originHazard(source) ?? (isComputed ? 'computed_code' : undefined);
    if (hazard) this.record.warn(frame, hazard);
    const code = readInlineCode(language, source);
    this.record.add(frame, {
      source,
      code,
      writes: this.record.resolve(frame, filesWrittenWithin(code)),
    });
    const launches =
      language === 'make' ? scriptLaunches(commandsInMakefile(source)) : commandsWithin(code);
    for (const launch of launches) {
      this.record.budget.descend(() => this.launch(launch, { ...frame, depth: frame.depth - 1 }));
    }
    return '';
  }
}
