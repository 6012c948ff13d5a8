import type { Judgement } from './judge.ts';
import type { Command } from './reader/command.ts';
import { setOf } from './text/names.ts';
import { matchesGlob } from './text/paths.ts';
import { forDisplay } from './text/unknown-text.ts';

export interface ExecApproval {
  security: 'deny' | 'allowlist' | 'full';
  ask: 'off' | 'on-miss' | 'always';
  allowlist: readonly string[];
}

/** Parts of the shell's own language, which start nothing and so need no entry. */
const SYNTAX = setOf(': true false test [ cd set shift break continue return exit wait');

const SAFE_PROGRAMS = setOf(`
  echo printf pwd read export local unset ls cat head tail wc grep egrep fgrep rg ag find fd tree
  stat file du df which type whoami id uname hostname date sleep seq basename dirname realpath
  readlink sort uniq cut tr sed awk diff cmp comm join paste nl tac rev fold column jq yq tee od xxd
  md5sum sha1sum sha256sum mkdir touch git node python ruby perl php java deno bun go cargo rustc
  npm npx pnpm yarn pip uv gem bundle composer mvn gradle make cmake gcc g++ cc clang javac tsc pytest`);

function isListed({ program, args }: Command, allowlist: readonly string[]): boolean {
  const whole = [program, ...args].join(' ');
  return allowlist.some(
    (glob) => matchesGlob(glob.toLowerCase(), program) || matchesGlob(glob, whole),
  );
}

/** The first program that is neither listed nor, where that counts, safe. */
function firstMiss(commands: readonly Command[], approval: ExecApproval): string | undefined {
  const trustsSafe = approval.security === 'full';
  for (const command of commands) {
    if (command.hazard) return 'a part that cannot be judged';
    const { program, family, isWrapper } = command;
    if (program === '' || SYNTAX.has(program) || isListed(command, approval.allowlist)) continue;
    if (!trustsSafe || !(isWrapper || SAFE_PROGRAMS.has(family))) return forDisplay(program);
  }
  return undefined;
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
  const reason = `The command runs ${miss}, which is not in exec_approval.allowlist.`;
  if (ask === 'on-miss') return { verdict: 'ask', reason };
  return {
    verdict: 'deny',
    reason: `${reason} Use listed programs, or ask an administrator to add it.`,
  };
}
