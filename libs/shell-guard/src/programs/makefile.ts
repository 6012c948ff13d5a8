import { Options } from '../text/options.ts';
import type { Launch, Launcher } from './launch.ts';

const OWN_INPUT = /^(-$|\/dev\/)/;

/** Only a makefile that is piped in is followed. One on disk has targets that are never made. */
export const make: Launcher = (args) => {
  const options = Options.of(args, '-f --file --makefile -E --eval -C --directory -I -o -W');
  const piped = options.values('-f --file --makefile').filter((path) => OWN_INPUT.test(path));
  return [
    ...piped.map((path): Launch => ({ kind: 'file', path, language: 'make' })),
    ...options
      .values('-E --eval')
      .map((source): Launch => ({ kind: 'code', language: 'make', source })),
  ];
};

const ASSIGNMENT = /^(\w+) {0,8}[:?]{0,2}= {0,8}(.{0,200})$/gm;
const REFERENCE = /\$(?:[({]([^(){}]{0,200})[)}]|([$@<^*?]))/g;
const RECIPE = /^(?:\t|[^\t\n:=;#]{1,200}:[^\n;=]{0,200};)[ @+-]{0,8}(.+)/gm;
const SHELL_CALL = /\$[({]shell ([^(){}]{1,2000})|^\w+ {0,8}!=(.+)/gm;

/** The shell text in a makefile's recipes and `shell` calls. */
export function commandsInMakefile(source: string): string[] {
  const text = source.replaceAll('\\\n', ' ');
  const values = new Map([...text.matchAll(ASSIGNMENT)].map(([, name, value]) => [name, value]));
  // Make's own variables are named after their programs: `$(CC)`, `$(RM)`, `$(MAKE)`.
  const expand = (line: string): string =>
    line.replace(REFERENCE, (_, name = 'target', sign) =>
      sign === '$' ? '$' : (values.get(name) ?? name.toLowerCase().replace(/\W/g, '_')),
    );
  const found = [...text.matchAll(RECIPE), ...text.matchAll(SHELL_CALL)];
  return found.map(([, command, assigned]) => expand(command ?? assigned ?? ''));
}
