import {
  ArrayMaxSize,
  ArrayMinSize,
  ArrayNotEmpty,
  IsArray,
  IsBoolean,
  IsIn,
  IsInt,
  IsISO8601,
  IsNotEmpty,
  IsObject,
  IsOptional,
  IsString,
  Matches,
  Max,
  MaxLength,
  Min,
  MinLength,
  validateSync,
} from 'class-validator';
import { Fault, type Input, isJsonObject, type JsonObject } from '#contracts';

const OPTIONS = { whitelist: true, forbidNonWhitelisted: true, stopAtFirstError: true };

type Checks = (PropertyDecorator | false | undefined | '' | 0)[];

/** In the order in which they are tried. */
const CHECKS: Record<Input['type'], (input: Input) => Checks> = {
  bool: () => [IsBoolean()],
  object: () => [IsObject()],
  uint: ({ min, max }) => [IsInt(), Min(min ?? 0), max !== undefined && Max(max)],
  list: ({ min, max, filled }) => [
    IsArray(),
    min && (min === 1 ? ArrayNotEmpty() : ArrayMinSize(min)),
    max && ArrayMaxSize(max),
    IsString({ each: true }),
    filled && IsNotEmpty({ each: true }),
  ],
  string: ({ name, min, max, choices, time, pattern, expected }) => [
    choices ? IsIn(choices) : IsString(),
    min && MinLength(min),
    max && MaxLength(max),
    time && IsISO8601({ strict: true }),
    pattern && Matches(new RegExp(pattern, 'u'), { message: `${name} must be ${expected}` }),
  ],
};

/** Checks a query or a body against a route's inputs. Nothing else may be in it. */
export function validatorOf(inputs: Input[]): (value: unknown) => JsonObject {
  class Given {
    [name: string]: unknown;
  }
  for (const input of inputs) {
    for (const check of [...CHECKS[input.type](input), !input.required && IsOptional()]) {
      if (check) check(Given.prototype, input.name);
    }
  }
  return (value) => {
    if (!isJsonObject(value)) throw new Fault('bad_request', 'The body must be a JSON object.');
    const given = new Given();
    for (const [name, item] of Object.entries(value)) {
      if (name in Object.prototype) throw new Fault('bad_request', `${name} is not a known field.`);
      const input = inputs.find((each) => each.name === name);
      if (item !== null) given[name] = input?.in === 'query' ? fromText(item, input) : item;
    }
    const errors = validateSync(given, OPTIONS);
    if (errors.length === 0) return given;
    const messages = errors.flatMap(({ constraints = {} }) => Object.values(constraints));
    throw new Fault('bad_request', `${messages.join('; ')}.`);
  };
}

function fromText(text: unknown, { type }: Input): unknown {
  if (type === 'uint' && text !== '') return Number(text);
  if (type === 'bool' && (text === 'true' || text === 'false')) return text === 'true';
  return type === 'list' && !Array.isArray(text) ? [text] : text;
}
