import type { ErrorObject } from 'ajv';
import { pathOf } from './repair.ts';

const ERRORS_SHOWN_MAX = 5;
const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

const typeName = (type: unknown): string =>
  [type]
    .flat()
    .map((one) => TYPE_NAMES[String(one)] ?? String(one))
    .join(' or ');

/** Names each field that is wrong and what was expected. Values are never quoted. */
export function describeErrors(errors: ErrorObject[], isBuiltIn: boolean): string {
  const all = errors
    .slice(0, 50)
    .map((error) => describe(error, isBuiltIn ? formOf(error, errors) : undefined));
  const sentences = [...new Set(all)].slice(0, ERRORS_SHOWN_MAX);
  return `${sentences.join('; ')}. Correct the arguments and call again.`;
}

/** Our own descriptions give a pattern in words, where those of others need not. */
function formOf({ keyword, instancePath }: ErrorObject, errors: ErrorObject[]): string | undefined {
  if (keyword !== 'pattern') return undefined;
  // One of several alternatives has its description on the field, which has an error of its own.
  return errors.find((each) => each.instancePath === instancePath && each.parentSchema?.description)
    ?.parentSchema?.description;
}

function describe(error: ErrorObject, form?: string): string {
  const { keyword, params, parentSchema } = error;
  const field = (...more: string[]): string => [...pathOf(error), ...more].join('.') || 'arguments';
  switch (keyword) {
    case 'required': {
      const type: unknown = parentSchema?.properties?.[params.missingProperty]?.type;
      return `${field(params.missingProperty)} is required${type ? ` (${typeName(type)})` : ''}`;
    }
    case 'additionalProperties': {
      const known = Object.keys(parentSchema?.properties ?? {}).join(', ') || 'none';
      return `${field(params.additionalProperty)} is not an argument (known: ${known})`;
    }
    case 'type':
      return `${field()} must be ${typeName(params.type)}`;
    case 'enum':
      return `${field()} must be one of ${JSON.stringify(params.allowedValues)}`;
    default:
      if (form) return `${field()} has the wrong form (${form})`;
      return `${field()} ${error.message ?? 'is not valid'}`;
  }
}
