import { describe, expect, it } from '@jest/globals';
import { Scrubber } from '../index.ts';
import { alphanumeric, base32, base64, digits, hex, urlSafe } from '../testing/made-up.ts';

const scrubber = new Scrubber();
const part = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
const jwt = () => `${part({ alg: 'HS256' })}.${part({ sub: alphanumeric(9) })}.${urlSafe(43)}`;

const KEYS: Record<string, () => string> = {
  Toolplane: () => `tp_acme-eu_${hex(40)}`,
  'Toolplane sign-in': () => `tps_${hex(40)}`,
  Anthropic: () => `sk-ant-api03-${urlSafe(93)}AA`,
  'OpenAI project': () => `sk-proj-${urlSafe(156)}`,
  'OpenAI legacy': () => `sk-${alphanumeric(48)}`,
  DeepSeek: () => `sk-${hex(32)}`,
  OpenRouter: () => `sk-or-v1-${hex(64)}`,
  Google: () => `AIza${urlSafe(35)}`,
  'Google OAuth': () => `ya29.${urlSafe(120)}`,
  Groq: () => `gsk_${alphanumeric(52)}`,
  'Hugging Face': () => `hf_${alphanumeric(34)}`,
  xAI: () => `xai-${alphanumeric(80)}`,
  AWS: () => `AKIA${base32(16)}`,
  'Azure client': () => `${alphanumeric(3)}8Q~${urlSafe(34)}`,
  'Azure storage': () => `${base64(57)}+ASt${alphanumeric(6)}==`,
  DigitalOcean: () => `dop_v1_${hex(64)}`,
  Vault: () => `hvs.${urlSafe(90)}`,
  Terraform: () => `${alphanumeric(14)}.atlasv1.${alphanumeric(67)}`,
  'NATS seed': () => `SU${base32(56)}`,
  GitHub: () => `ghp_${alphanumeric(36)}`,
  'GitHub installation': () => `ghs_${digits(6)}_${jwt()}`,
  'GitHub fine-grained': () => `github_pat_${alphanumeric(22)}_${alphanumeric(59)}`,
  GitLab: () => `glpat-${urlSafe(20)}`,
  'GitLab routable': () => `glpat-${urlSafe(40)}.01.${hex(9)}`,
  npm: () => `npm_${alphanumeric(36)}`,
  PyPI: () => `pypi-Ag${urlSafe(150)}`,
  'crates.io': () => `cio${alphanumeric(32)}`,
  'Docker Hub': () => `dckr_pat_${urlSafe(27)}`,
  Slack: () => `xoxb-${digits(12)}-${digits(13)}-${alphanumeric(24)}`,
  Telegram: () => `${digits(10)}:AA${urlSafe(33)}`,
  Discord: () => `MT${alphanumeric(24)}.${urlSafe(6)}.${urlSafe(38)}`,
  SendGrid: () => `SG.${urlSafe(22)}.${urlSafe(43)}`,
  Mailchimp: () => `${hex(32)}-us14`,
  Stripe: () => `sk_live_${alphanumeric(99)}`,
  'Stripe webhook': () => `whsec_${alphanumeric(32)}`,
  Shopify: () => `shpat_${hex(32)}`,
  JWT: jwt,
  'long hex': () => hex(64),
};
const SETTINGS = [
  '§',
  'use § today',
  '("§")',
  'a\\n§\\n',
  'q=a%20§&b',
  '\x1b[31m§\x1b[0m',
  '是§。',
];

describe('keys that identify themselves', () => {
  it.each(Object.entries(KEYS))('replaces a %s key and nothing else', (_name, makeKey) => {
    for (const setting of SETTINGS.flatMap((each) => Array<string>(10).fill(each))) {
      expect(scrubber.text(setting.replace('§', makeKey()))).toEqual({
        text: setting.replace('§', '[REDACTED]'),
        redactions: 1,
      });
    }
  });

  it.each([
    ['https://hooks.slack.com/services/§', `T${base32(8)}/B${base32(8)}/${alphanumeric(24)}`],
    ['https://discord.com/api/webhooks/§', `${digits(18)}/${urlSafe(68)}`],
    ['https://api.telegram.org/bot§/getMe', `${digits(10)}:AA${urlSafe(33)}`],
  ])('keeps the address of %s', (setting, secret) => {
    expect(scrubber.text(setting.replace('§', secret)).text).toBe(
      setting.replace('§', '[REDACTED]'),
    );
  });

  it('catches the AWS secret that follows a key id', () => {
    expect(scrubber.text(`ci,AKIA${base32(16)},${base64(30)}`).text).toBe(
      'ci,[REDACTED],[REDACTED]',
    );
  });
});

describe('identifiers and digests', () => {
  it.each([
    `commit ${hex(40)}\nMerge: ${hex(7)} ${hex(7)}`,
    `commit ${hex(64)}`,
    `${hex(8)}-${hex(4)}-${hex(4)}-${hex(4)}-${hex(12)}`,
    `"integrity": "sha512-${base64(64)}",`,
    `"integrity": "sha384-${base64(48)}",`,
    `name = "serde"\nchecksum = "${hex(64)}"`,
    `golang.org/x/oauth2 v0.21.0/go.mod h1:${base64(32)}`,
    `{file = "secretstorage-3.3.3.tar.gz", hash = "sha256:${hex(64)}"},`,
    `content-hash = "${hex(64)}"`,
    `url = "https://files.example/packages/${hex(2)}/${hex(2)}/${hex(60)}/a.whl"`,
    `  checksum: 10c0/${hex(128)}`,
    `"js-tokens": "^4.0.0",\n"registry-auth-token": "5.0.2"`,
    `hashes = [\n  "h1:${base64(32)}",\n  "zh:${hex(64)}",\n]`,
    `"sha256": [\n  "${hex(64)}",\n  "${hex(64)}"\n]`,
    `"plug": {:hex, :plug, "1.16.1", "${hex(64)}", [:mix], [], "hexpm", "${hex(64)}"},`,
    `FROM node:24@sha256:${hex(64)}`,
    `"Id": "${hex(64)}",`,
    `${hex(64)}  release.tar.gz\n${hex(64)} *secret-key.bin\n${hex(64)}  -`,
    `SHA256 (release.tar.gz) = ${hex(64)}`,
    `SHA2-256(api.key)= ${hex(64)}`,
    `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${base64(32).slice(0, 43)} dev@host`,
    `pk_live_${alphanumeric(24)}`,
    'sk-learn-is-a-library-for-machine-learning task-management-for-large-teams',
    `0b${'10'.repeat(40)} ${digits(80)}`,
  ])('leaves %s', (text) => {
    expect(scrubber.text(text)).toEqual({ text, redactions: 0 });
  });

  it('does not let a digest excuse the hex on the next line', () => {
    const digest = `sha256: ${hex(64)}\n`;
    expect(scrubber.text(digest + hex(64)).text).toBe(`${digest}[REDACTED]`);
  });
});
