const PREFIX = process.env.TOOLPLANE_NATS_DIR ?? '/opt/toolplane-nats';

/** The folders of the NATS servers of Debian's newer suites: 2.10, and the latest. */
export const NEWER_NATS = { trixie: `${PREFIX}/trixie`, sid: `${PREFIX}/sid` };
