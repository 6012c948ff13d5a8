import type { Command } from 'commander';
import { Api, clientCommand, type ClientOptions } from '../support/api.ts';
import { print, printJson } from '../support/output.ts';
import { signInLink } from '../support/sign-in-link.ts';

export function registerConsole(program: Command): void {
  clientCommand(program, 'console', 'print a link that signs in to the web console').action(
    async (options: ClientOptions) => {
      const api = await Api.connect(options);
      const url = signInLink(api.url, api.key, api.chosenTenant);
      if (options.json) printJson({ url });
      else print(url);
    },
  );
}
