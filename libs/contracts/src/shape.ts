/** `json` is any JSON value and `object` any JSON object. A function gives a nested message. */
export type FieldType = 'string' | 'bool' | 'uint' | 'number' | 'json' | 'object' | (() => Shape);

export type Field = readonly [name: string, type: FieldType, rule?: 'optional' | 'list' | 'map'];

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
}

/** A message as a sender may write it: whatever is left out gets its default. */
export type Sparse<Message> = Message extends (infer Item)[]
  ? Sparse<Item>[]
  : Message extends object
    ? { [Name in keyof Message]?: Sparse<Message[Name]> }
    : Message;
