import { describe, expect, it } from '@jest/globals';
import { classifyCommand } from './classify-command.ts';
import { deniedArguments, type CliRules } from './denied-arguments.ts';
import { CLI_PRESETS, presetOf } from './presets.ts';

function denial(line: string, rules: Partial<CliRules> = {}) {
  const call = classifyCommand(line, [...Object.keys(CLI_PRESETS), 'tool']);
  if (call.kind !== 'credentialed') throw new Error(`Not a credentialed call: ${line}`);
  const none = { denyArgs: [], denyVerbose: [], keywordRules: [] };
  return deniedArguments(call.binary, call.args, {
    preset: presetOf(call.binary),
    ...none,
    ...rules,
  });
}

describe('presets', () => {
  it.each([
    'gh auth token',
    'gh auth',
    'gh -R a/b secret list',
    'gh repo --yes delete a/b',
    'gh config get oauth_token',
    'gh alias set x "!env"',
    'gh api user --jq env.GH_TOKEN',
    "gh api user -q '$ENV'",
    'gh repo clone a/b -- -c core.sshCommand=x',
    'gh api user -vv',
    'gcloud --project p beta auth print-access-token',
    'gcloud config config-helper',
    'gcloud compute instances list --verbosity debug',
    'aws --region eu-west-1 --no-paginate iam list-users',
    'aws sts --unheard-of value assume-role',
    'aws configure export-credentials',
    'aws s3 ls --debu',
    'kubectl -n app delete --force ns app',
    'kubectl delete pod/a node/b',
    'kubectl --context=prod drain n1',
    'kubectl config view --raw',
    'terraform -chdir=infra destroy',
    'terraform apply -destroy',
    'git -c http.proxy=x fetch',
    'git clone --config credential.helper=x url',
  ])('deny %s', (line) => expect(denial(line)).toBeDefined());

  it.each([
    'gh --version',
    'gh pr list --author me --jq ".[].env"',
    'gh issue create --title "authors cannot delete a repo"',
    'gcloud compute instances describe iam',
    'aws s3 ls s3://iam',
    'aws sts get-caller-identity',
    'kubectl -n drain get nodes',
    'kubectl delete pod node-exporter',
    'terraform plan -destroy',
    'git push origin daemon',
  ])('allow %s', (line) => expect(denial(line)).toBeUndefined());
});

describe("an administrator's patterns", () => {
  it.each([
    'tool db drop x',
    'tool --host h -q db drop x',
    'tool db --host h drop',
    'tool DB drop',
  ])('see through the flags of %s', (line) =>
    expect(denial(line, { denyArgs: [String.raw`(?i)^db\s+drop`] })).toContain('deny_args'),
  );

  it('match verbose flags at the start of an argument', () => {
    expect(denial('tool -vv', { denyVerbose: ['-v'] })).toContain('deny_verbose');
    expect(denial('tool --version a-v', { denyVerbose: ['-v'] })).toBeUndefined();
  });

  it('refuse when they cannot be compiled', () => {
    expect(denial('tool list', { denyArgs: ['('] })).toBeDefined();
  });
});

describe('the keyword allowlist', () => {
  const rule = {
    command: 'gh',
    subcommands: ['issue create', 'search issues'],
    args: ['--body'],
    arg_positions: [] as number[],
    keywords: ['secret', 'token'],
    enabled: true,
  };
  const withRule = (line: string, change = {}) =>
    denial(line, { denyArgs: ['(?i)token'], keywordRules: [{ ...rule, ...change }] });

  it('frees listed words in listed arguments', () => {
    const line = 'gh issue create --body "secret rotation notes"';
    expect(denial(line)).toContain('command_keyword_allowlist');
    expect(withRule(line)).toBeUndefined();
    expect(withRule('gh -R a/b issue create --body="a SECRET Token"')).toBeUndefined();
    expect(withRule(line, { enabled: false })).toBeDefined();
    expect(withRule(line, { command: 'aws' })).toBeDefined();
  });

  it.each([
    'gh secret set TOKEN',
    'gh issue create --title "secret notes"',
    'gh issue edit --body "secret notes"',
    'gh issue create --body "tokens"',
    'gh issue create --body "secret auth notes"',
  ])('leaves %s denied', (line) => expect(withRule(line)).toBeDefined());

  it('counts positions from 0 after the subcommand, and only with one', () => {
    expect(withRule('gh search issues token', { arg_positions: [0] })).toBeUndefined();
    expect(withRule('gh search issues a token', { arg_positions: [0] })).toBeDefined();
    expect(withRule('gh token', { subcommands: [], arg_positions: [0] })).toBeDefined();
  });
});
