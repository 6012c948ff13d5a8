import { z } from 'zod';
import { Fault } from '#contracts';
import { matchesDomain } from '#egress';

// A URL or a path would match no host, and so block nothing.
const domain = z
  .string()
  .regex(/^(\*\.)?([^\s/:*@]+|\[[0-9a-fA-F:]+\])$/)
  .describe(
    'A domain such as example.com, or *.example.com for all of its subdomains, with no scheme, port or path.',
  );
const domains = z.array(domain).default([]);

export const domainPolicy = z.strictObject({
  policy: z
    .enum(['allow_all', 'allowlist'])
    .optional()
    .describe('Left out: allowlist if allowed_domains has any, and otherwise allow_all.'),
  allowed_domains: domains,
  blocked_domains: domains,
});

/** Throws for a URL that the policy refuses. A block wins over an allowance. */
export function checkDomain(settings: z.output<typeof domainPolicy>, { hostname }: URL): void {
  const matches = (pattern: string): boolean => matchesDomain(hostname, pattern);
  if (settings.blocked_domains.some(matches)) {
    throw new Fault('denied', `The domain ${hostname} is blocked by policy. Try another source.`);
  }
  const policy =
    settings.policy ?? (settings.allowed_domains.length > 0 ? 'allowlist' : 'allow_all');
  if (policy === 'allowlist' && !settings.allowed_domains.some(matches)) {
    const allowed = settings.allowed_domains.join(', ') || 'none';
    throw new Fault(
      'denied',
      `The domain ${hostname} is not allowed. Allowed domains: ${allowed}.`,
    );
  }
}
