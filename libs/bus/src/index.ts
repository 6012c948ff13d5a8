export { type AccountsOptions, natsAccounts } from './accounts.ts';
export { Bus, type BusSettings } from './bus.ts';
export { type Admission, Callout, type ClientConnection, type LoginAttempt } from './callout.ts';
export { CalloutIssuer } from './callout-issuer.ts';
export { type Envelope, failureOf, readRequest } from './envelope.ts';
export {
  Handles,
  HandlesUnread,
  HandlesWhileDraining,
  NatsTransport,
  PassFaults,
} from './nats.strategy.ts';
export { servicePermissions } from './permissions.ts';
export { type Handler as EnvelopeHandler, Responder } from './responder.ts';
export {
  type Account,
  inSpareAccount,
  SPARE_ACCOUNTS_DEFAULT,
  spareAccountName,
  tenantRights,
  withKeyLogins,
} from './spare-accounts.ts';
