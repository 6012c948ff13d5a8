// Generated from proto/toolplane/events/v1/config.proto.
import type { Shape } from '#wire';

/** The data of config.changed, config.removed and config.access_changed (a key or a user's credential). The platform's own events carry the tenant _platform. */
export interface ConfigRevised {
  revision: number;
  /** The name of the key that was used. */
  actor: string;
  key_id: string;
  cause: string;
  /** Whether a master key has switched the tenant off. */
  suspended?: boolean;
}
export const configRevisedShape: Shape<ConfigRevised> = {
  name: 'ConfigRevised',
  fields: [
    ['revision', 'uint'],
    ['actor', 'string'],
    ['key_id', 'string'],
    ['cause', 'string'],
    ['suspended', 'bool', 'optional'],
  ],
};
