import type { paths } from './generated/api.ts';

/** `~` stands for a tenant's own routes. */
type Short<Path> = Path extends `/v1/admin/tenants/{tenant}${infer Rest}` ? `~${Rest}` : Path;

type Described = {
  [Path in keyof paths]: {
    [Method in keyof paths[Path] & string]: [
      name: `${Uppercase<Method>} ${Short<Path>}`,
      operation: paths[Path][Method],
    ];
  }[keyof paths[Path] & string];
}[keyof paths];

type Operations = { [Each in Described as Each[0]]: Each[1] };

type Json<Content> = { content: { 'application/json': Content } };
type Parameters<Operation, Place extends string> = Operation extends { parameters: infer All }
  ? Place extends keyof All
    ? NonNullable<All[Place]>
    : object
  : object;

/** A method and a path, such as `GET ~/agents`. */
export type Route = keyof Operations;

export type Input<Name extends Route> = Omit<Parameters<Operations[Name], 'path'>, 'tenant'> &
  Parameters<Operations[Name], 'query'> &
  Parameters<Operations[Name], 'header'> &
  (Operations[Name] extends { requestBody: Json<infer Body> } ? { body: Body } : object);

type Replies = {
  [Name in Route]: Operations[Name] extends { responses: { 200: Json<infer Body> } }
    ? Body
    : unknown;
};

export type Reply<Name extends Route> = Replies[Name];
