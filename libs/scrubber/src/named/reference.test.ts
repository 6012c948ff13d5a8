import { describe, expect, it } from '@jest/globals';
import { Scrubber } from '../index.ts';
import { alphanumeric, hex } from '../testing/made-up.ts';

const scrubber = new Scrubber(['known-value', '48151623']);
const [id, one, two] = [`Ab3${alphanumeric(24)}`, `a${hex(63)}`, `b${hex(63)}`];

const spellings = (name: string, value: string) => [
  `{"${name}": "${value}"}`,
  `${name}: '${value}',`,
  `https://example.com/items?top=5&${name}=${value}&x=1`,
];

describe('what the next call needs', () => {
  it.each([
    ...'obj_token file_token spreadsheetToken parent_node_token app_token wiki_token'
      .split(' ')
      .map((name) => [name, id]),
    ...'$skiptoken %24deltatoken skipToken nextForwardToken pagetoken since_token ClientRequestToken'
      .split(' ')
      .map((name) => [name, alphanumeric(60)]),
    ...'page_token next_cursor sha256 id blobId'.split(' ').map((name) => [name, one]),
    ['token', `doccn${alphanumeric(22)}`],
    ['image_key', `img_v2_${id}`],
    ['resumptionToken', id],
    ['nextLinkToken', id],
    ['iterator_token', id],
    ['client_secret', 'oauth.client_secret'],
    ['forgot_password', 'auth.forgot'],
    ['resetPassword', 'users.reset'],
    ['password', 'login.form.password_label'],
    ['invalid_password', 'try-again'],
  ])('keeps %s', (name, value) => {
    for (const text of spellings(name, value)) expect(scrubber.text(text).text).toBe(text);
    expect(scrubber.json({ [name]: value }).value).toEqual({ [name]: value });
  });

  it.each([
    ...'tenant_access_token app_access_token file_api_token token WIKI_TOKEN DELTA_TOKEN client_token'
      .split(' ')
      .map((name) => [name, id]),
    ['app_token', `a1${alphanumeric(30)}`],
    ['node_token', `K10${hex(40)}`],
    ['obj_token', `ghp_${alphanumeric(36)}`],
    ['page_token', 'known-value'],
    ['file_key', `a1${hex(30)}`],
    ['forgot_password', 'hunter2'],
    ['confirm_password', 'correct.horse.battery'],
    ['password', 'my.secret.password'],
    ['password', 'account.Horse.Staple'],
    ['api_key', 'auth.kXwPqzRtYmLbNvC'],
    ['expired_password', 'correct-horse-battery-staple'],
    ['X-App-Token', id],
    ['auth_forward_token', id],
    ['media_token', `a1${hex(30)}`],
    ...'signing_key data sessionId sync_key next_key after'.split(' ').map((name) => [name, one]),
  ])('still takes %s', (name, value) => {
    expect(scrubber.text(`{"${name}": "${value}"}`).text).toBe(`{"${name}": "[REDACTED]"}`);
    expect(scrubber.json({ [name]: value }).value).toEqual({ [name]: '[REDACTED]' });
  });

  it.each([
    `E   AssertionError: assert '${one}' == '${two}'\nE     \nE     - ${two}\nE     + ${one}`,
    `AssertionError: '${one}' != '${two}'\n- ${one}\n+ ${two}`,
    `Expected: "${one}"\nReceived: "${two}"`,
    `+ actual - expected\n\n+ '${one}'\n- '${two}'\n  actual: '${one}',\n  expected: '${two}',`,
    `Expected values to be strictly equal:\n\n'${one}' !== '${two}'`,
    `https://example.com/users?$skiptoken=X%27${one}%27`,
    `a_test.go:9: got ${one}, want ${two}`,
    `assertion \`left == right\` failed\n  left: "${one}${one}"\n right: "${two}${two}"`,
    `expected: <${one}${one}> but was: <${two}${two}>`,
    `Expected sha256 ${one}\n     Got        ${two}`,
    `https://example.com/drive/root/delta?token=${id}`,
  ])('keeps all of report %#', (text) => {
    expect(scrubber.text(text).text).toBe(text);
  });

  it.each([
    `assert api_key == '${one}'\n- ${one}\n+ ${two}`,
    `Received: ${one}`,
    `assert settings.PASSPHRASE == '${one}'`,
    `def test_api_key():\nE  assert '${one}' == ''`,
    `--- a/master\n+++ b/master\n-${one}\n+${two}`,
  ])('still takes the hex of report %#', (text) => {
    expect(scrubber.text(text).text).not.toMatch(/[\da-f]{64}/);
  });
});

it("keeps a bare token beside a document's type, and no other", () => {
  const files = [
    { token: id, type: 'docx' },
    { type: 'folder', token: id },
    { token: id, type: 'bearer' },
  ];
  const kept = [files[0], files[1], { token: '[REDACTED]', type: 'bearer' }];
  expect(scrubber.json(files).value).toEqual(kept);
  expect(JSON.parse(scrubber.text(JSON.stringify(files, null, 1)).text)).toEqual(kept);
});

it('keeps the fields that it is told to, unless their values are registered', () => {
  const lenient = scrubber.keeping(['token', '$key']).with(['later-value']);
  const given = { token: id, $key: one, access_token: id, a: { token: 'known-value' } };
  const kept = { ...given, access_token: '[REDACTED]', a: { token: '[REDACTED]' } };
  expect(lenient.json(given).value).toEqual(kept);
  expect(lenient.text(JSON.stringify(given)).text).toBe(JSON.stringify(kept));
  for (const text of spellings('token', id)) expect(lenient.text(text).text).toBe(text);
  expect(scrubber.json(given).value.token).toBe('[REDACTED]');
});

it("takes long hex from a structure where its name or its holder's speaks of a secret", () => {
  const { value } = scrubber.json([
    { session_id: one },
    { cache_pass: one },
    { secret: { id: one } },
  ]);
  expect(JSON.stringify(value)).not.toContain(one);
});

it('takes a registered value that comes as a number', () => {
  const { value } = scrubber.json([48151623, 48151624, { passcode: 2n ** 60n }]);
  expect(value).toEqual(['[REDACTED]', 48151624, { passcode: '[REDACTED]' }]);
});
