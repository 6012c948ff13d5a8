import { timingSafeEqual } from 'node:crypto';
import type { Visitor } from './visitor.ts';

/** What a client is given to bring back, to any replica. It can read one, and cannot change it. */
export function ticketFor(content: object, purpose: string, visitor: Visitor): string {
  const body = Buffer.from(JSON.stringify(content)).toString('base64url');
  return `${body}.${visitor.sign(`${body} ${purpose}`)}`;
}

/** Undefined unless the ticket was made for this purpose, agent, user and session. */
export function readTicket(ticket: unknown, purpose: string, visitor: Visitor): unknown {
  if (typeof ticket !== 'string') return undefined;
  const [body = ''] = ticket.split('.', 1);
  const given = Buffer.from(ticket);
  const genuine = Buffer.from(`${body}.${visitor.sign(`${body} ${purpose}`)}`);
  if (given.length !== genuine.length || !timingSafeEqual(given, genuine)) return undefined;
  return JSON.parse(Buffer.from(body, 'base64url').toString());
}
