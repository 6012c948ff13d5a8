import type { CredentialAdapter } from './credential.adapter.ts';
import { BIND_ENTERPRISE_TOKEN } from './gh-host-script.ts';
import { WITH_INERT_GIT } from './git/inert-git-script.ts';

/** CLIs that run git in the working directory, where it would obey the agent's repository. */
const CALLERS_OF_GIT = new Set(['gh', 'glab', 'gcloud']);

/** The CLI's variables are all that it needs. */
export const passthroughAdapter: CredentialAdapter = {
  name: 'passthrough',
  run({ binary, preset, program, args, runInjected }) {
    const name = preset ?? binary.toLowerCase();
    if (!CALLERS_OF_GIT.has(name)) return runInjected({ argvPrefix: [program], args });
    const script = name === 'gh' ? BIND_ENTERPRISE_TOKEN + WITH_INERT_GIT : WITH_INERT_GIT;
    const argvPrefix = ['/bin/sh', '-c', script, 'sh', program];
    return runInjected({ argvPrefix, args, helpers: ['git'] });
  },
};
