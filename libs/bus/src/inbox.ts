/**
 * The sender chooses where a reply goes, and could so have a service publish a request or an event
 * in its own name. `_R_` is where NATS routes replies that leave an account.
 */
export const isInbox = (subject: string): boolean => /^(_INBOX[^.]*|_R_)\./.test(subject);
