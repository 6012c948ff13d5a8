/** A parameter of a route, with the `Check` on its field. */
export interface Input {
  readonly name: string;
  readonly in: 'path' | 'query' | 'body';
  /** The request's field that it fills, which may be `within` a message of the request. */
  readonly field: string;
  readonly within?: string;
  readonly type: 'string' | 'bool' | 'uint' | 'object' | 'list';
  readonly description?: string;
  readonly required?: boolean;
  readonly min?: number;
  readonly max?: number;
  readonly choices?: readonly string[];
  readonly or_error_code?: boolean;
  readonly default?: string;
  readonly pattern?: string;
  readonly expected?: string;
  readonly time?: boolean;
  readonly filled?: boolean;
}

/** An HTTP route of an operation. `proto/toolplane/v1/options.proto` explains the fields. */
export interface Route {
  readonly id: string;
  readonly summary: string;
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly keys: readonly string[];
  readonly inputs: readonly Input[];
  readonly upload?: string;
  readonly sets?: readonly string[];
  readonly drops?: readonly string[];
  readonly scrub?: readonly string[];
  readonly changes_config?: boolean;
  readonly no_store?: boolean;
  readonly timeout_ms?: number;
  readonly streams?: readonly string[];
  readonly raw?: boolean;
}
