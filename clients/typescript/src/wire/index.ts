// What both ends of the wire share. The services import it through `#contracts`.
export * from './characters.ts';
export * from './decode.ts';
export * from './exact-json.ts';
export * from './fault.ts';
export * from './generated/index.ts';
export * from './json-object.ts';
export { isMarked, markIntegers, unmarkIntegers, unmarkRequest } from './marked-integers.ts';
export type * from './route.ts';
export * from './service-names.ts';
export * from './shape.ts';
