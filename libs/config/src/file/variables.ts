import { ok, refuse, type Result } from '#contracts';
import { own } from '../snapshot/overlay.ts';

export type Variables = Record<string, string | undefined>;

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

/** Runs on parsed values, so whatever a variable holds stays one value. `$${NAME}` is literal. */
export function fillVariables(text: string, variables: Variables): Result<string> {
  let missing: string | undefined;
  const filled = text.replace(VARIABLE, (match, escaped: string, name: string) => {
    if (escaped) return match.slice(1);
    const value = own(variables, name);
    if (value === undefined) missing ??= name;
    return value ?? '';
  });
  if (missing === undefined) return ok(filled);
  return refuse(
    'bad_request',
    `needs the environment variable ${missing}, which is not set. For the text itself, write $\${${missing}}`,
  );
}

export const escapeVariables = (text: string): string =>
  text.replace(/\$(?=\{[A-Za-z_]\w*\})/g, '$$$$');
