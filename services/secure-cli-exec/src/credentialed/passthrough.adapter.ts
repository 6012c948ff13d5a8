import type { CredentialAdapter } from './credential.adapter.ts';
import { WITH_INERT_GIT } from './git/inert-git.script.ts';

/** CLIs that run git in the working directory, where it would obey the agent's repository. */
const CALLERS_OF_GIT = new Set(['gh', 'glab']);

/** The CLI's variables are all that it needs. */
export const passthroughAdapter: CredentialAdapter = {
  name: 'passthrough',
  run({ binary, program, args, runInjected }) {
    const callsGit = CALLERS_OF_GIT.has(binary.toLowerCase());
    const preparation = callsGit ? ['/bin/sh', '-c', WITH_INERT_GIT, 'sh'] : [];
    return runInjected({ argvPrefix: [...preparation, program], args });
  },
};
