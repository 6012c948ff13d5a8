import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { validate } from 'class-validator';
import { Fault, isJsonObject } from '#contracts';

const PLAIN_TYPES: unknown[] = [Object, String, Number, Boolean, Array];
const OPTIONS = { whitelist: true, forbidNonWhitelisted: true, forbidUnknownValues: false };

/** Nest's own pipe deletes keys such as `constructor` at any depth, and an agent may be named so. */
export class ValidationPipe implements PipeTransform {
  async transform(value: unknown, { type, metatype }: ArgumentMetadata): Promise<unknown> {
    if (type !== 'body' && JSON.stringify(value ?? '').includes('\\u0000')) {
      throw new Fault('bad_request', 'The URL holds a NUL character.');
    }
    if (!metatype || PLAIN_TYPES.includes(metatype)) return value;
    const given = value ?? {};
    if (!isJsonObject(given)) throw new Fault('bad_request', 'The body must be a JSON object.');

    const dto: object = new metatype();
    for (const [key, item] of Object.entries(given)) {
      if (key in Object.prototype) throw new Fault('bad_request', `${key} is not a known field.`);
      const wanted: unknown = Reflect.getMetadata('design:type', dto, key);
      if (item !== null) Reflect.set(dto, key, type === 'query' ? fromText(item, wanted) : item);
    }
    const errors = await validate(dto, { ...OPTIONS, stopAtFirstError: true });
    if (errors.length === 0) return dto;
    const messages = errors.flatMap(({ constraints = {} }) => Object.values(constraints));
    throw new Fault('bad_request', `${messages.join('; ')}.`);
  }
}

function fromText(text: unknown, wanted: unknown): unknown {
  if (wanted === Number && text !== '') return Number(text);
  if (wanted === Boolean && (text === 'true' || text === 'false')) return text === 'true';
  return wanted === Array && !Array.isArray(text) ? [text] : text;
}
