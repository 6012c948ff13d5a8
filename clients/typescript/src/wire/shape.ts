import type { Route } from './route.ts';
import type { ServiceName } from './service-names.ts';

/** `json` is any JSON value and `object` any JSON object. A function gives a nested message. */
export type FieldType = 'string' | 'bool' | 'uint' | 'number' | 'json' | 'object' | (() => Shape);

export type Field = readonly [
  name: string,
  type: FieldType,
  rule?: 'optional' | 'list' | 'map',
  asSent?: true,
];

/** A message's fields, generated from `proto/`. */
export interface Shape<Message = unknown> {
  readonly name: string;
  readonly fields: readonly Field[];
  /** Never set: it only carries the type. */
  readonly message?: Message;
}

export interface Operation<Request = unknown, Reply = unknown> {
  readonly subject: string;
  readonly summary: string;
  readonly request: Shape<Request>;
  readonly reply: Shape<Reply>;
  /** The service that answers, or `*` when each of the listeners answers for itself. */
  readonly owner: string;
  /** For agent loops, between services, or only over HTTP, where the subject is just a name. */
  readonly reach: 'public' | 'internal' | 'http';
  readonly routes: readonly Route[];
  /** As `Nats` in proto/toolplane/v1/options.proto describes it. */
  readonly nats: { callers?: ServiceName[]; listeners?: ServiceName[]; address?: AddressPart[] };
}

type AddressPart = 'service' | 'replica';

/** The subject on which one service, or one of its replicas, hears an operation. */
export const subjectAt = ({ subject, nats }: Operation, at: Record<AddressPart, string>): string =>
  [subject, ...(nats.address ?? []).map((part) => at[part])].join('.');

export const operation = <Request, Reply>(
  declared: Operation<Request, Reply>,
): Operation<Request, Reply> => declared;

/** A message as a sender may write it: whatever is left out gets its default. */
export type Sparse<Message> = Message extends (infer Item)[]
  ? Sparse<Item>[]
  : Message extends object
    ? { [Name in keyof Message]?: Sparse<Message[Name]> }
    : Message;
