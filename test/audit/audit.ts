import { expect } from '@jest/globals';
import { eventually, type Plane } from '#testing';
import { adminOf } from '../admin/admin.ts';

/** Every page of a verification, added up. */
export async function verify(plane: Plane, tenant: string, query = '') {
  const ask = (search) => adminOf(plane).get(`tenants/${tenant}/audit/verify${search}`);
  const whole = await ask(query);
  for (let page = whole; page.next_page_token;) {
    page = await ask(`?page_token=${page.next_page_token}`);
    whole.findings.push(...page.findings);
    whole.head = page.head || whole.head;
    for (const name of Object.keys(whole.counts)) whole.counts[name] += page.counts[name];
  }
  return whole;
}

/** A verification at a moment when no event waits for its seal. */
export async function sealed(plane: Plane, tenant: string) {
  await eventually(async () => expect((await verify(plane, tenant)).counts.unsealed).toBe(0));
  // That one may have counted the seals before the last was made.
  return verify(plane, tenant);
}
