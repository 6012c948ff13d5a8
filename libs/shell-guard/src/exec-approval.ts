import type { Judgement } from './judge.ts';
import { isSafeProgram, isSafeWrapper, isStream } from './programs/safe-programs.ts';
import type { Command } from './reader/command.ts';
import { setOf } from './text/names.ts';
import { matchesGlob } from './text/paths.ts';
import { forDisplay, isKnown } from './text/unknown-text.ts';

export interface ExecApproval {
  security: 'deny' | 'allowlist' | 'full';
  ask: 'off' | 'on-miss' | 'always';
  allowlist: readonly string[];
}

/** Parts of the shell's own language, which start nothing and so need no entry. */
const SYNTAX = setOf(': true false test [ cd set shift break continue return exit wait');

const SYSTEM_PROGRAM = /^((\/usr(\/local)?)?\/bin\/)?[^/]+$/;

/** Variables that choose which program a name means, or what a safe one reads its options from. */
const STEERING_VARIABLE =
  /^(PATH|HOME|ENV|PS4|POSIXLY_CORRECT|(GIT|LD|XDG|BASH|NODE|npm)_.*|(PYTHON|PERL|RUBY|_?JAVA|JDK).*|.*(PAGER|_PATH))$/;

function isListed({ program, args }: Command, allowlist: readonly string[]): boolean {
  const whole = [program, ...args].join(' ');
  return allowlist.some(
    (glob) => matchesGlob(glob.toLowerCase(), program) || matchesGlob(glob, whole),
  );
}

function isSafe({ family, path, args, isWrapper }: Command): boolean {
  if (!SYSTEM_PROGRAM.test(path)) return false;
  return isWrapper ? isSafeWrapper(family, args) : isSafeProgram(family, args);
}

/** Says what the line does that is neither listed nor, where that counts, safe. */
function firstMiss(commands: readonly Command[], approval: ExecApproval): string | undefined {
  if (commands.some(({ hazard }) => hazard)) return 'runs a part that cannot be judged';
  const programs = commands.filter(({ program }) => program !== '');
  const listed = new Set(programs.filter((command) => isListed(command, approval.allowlist)));
  const others = programs.filter((command) => !listed.has(command) && !SYNTAX.has(command.path));
  const unsafe = others.find((command) => approval.security !== 'full' || !isSafe(command));
  if (unsafe) return `runs ${forDisplay(unsafe.program)}`;

  const variables = others.length > 0 ? commands.flatMap(({ assigns }) => assigns) : [];
  const steering = variables.find(({ name }) => STEERING_VARIABLE.test(name) || !isKnown(name));
  if (steering) return `sets ${forDisplay(steering.name)}`;

  // A redirection stands at the site of its program, and a listed program may write.
  const listedSites = new Set([...listed].map(({ site }) => site));
  const written = commands
    .filter(({ program, site }) => program === '' && !listedSites.has(site))
    .flatMap(({ writes }) => writes)
    .find((path) => !isStream(path));
  return written && `writes to ${forDisplay(written)}`;
}

/** GoClaw's `execApproval` modes, applied to every program in a line. */
export function judgeApproval(commands: readonly Command[], approval: ExecApproval): Judgement {
  const { security, ask } = approval;
  if (security === 'deny') {
    const reason = 'No command may run: exec_approval.security is "deny". Use another tool.';
    return { verdict: 'deny', reason };
  }
  if (ask === 'always') {
    return {
      verdict: 'ask',
      reason: 'Every command needs approval: exec_approval.ask is "always".',
    };
  }
  const miss = security === 'full' && ask === 'off' ? undefined : firstMiss(commands, approval);
  if (miss === undefined) return { verdict: 'allow', reason: '' };
  const reason = `The command ${miss}, which is not in exec_approval.allowlist.`;
  if (ask === 'on-miss') return { verdict: 'ask', reason };
  return {
    verdict: 'deny',
    reason: `${reason} Use listed programs, or ask an administrator to add it.`,
  };
}
