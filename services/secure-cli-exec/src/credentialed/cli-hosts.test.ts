import { expect, it } from '@jest/globals';
import type { SecureCliConfig } from '#config';
import { hostsOf } from './cli-hosts.ts';

const cli = (binary_name: string, more = {}) => ({ binary_name, ...more }) as SecureCliConfig;

it("gives gh an enterprise's host in place of GitHub's", () => {
  expect(hostsOf(cli('gh'), {}, {})).toContain('*.github.com:443');
  expect(hostsOf(cli('gh'), { GH_HOST: 'git.acme.test' }, {})).toEqual([
    '*.git.acme.test:443',
    'git.acme.test',
  ]);
});

it("gives kubectl its cluster, and a cloud only for that cloud's plugin", () => {
  const KUBECONFIG = 'clusters:\r\n- cluster:\r\n    server: https://kube.acme.test:6443\r\n';
  expect(hostsOf(cli('kubectl'), {}, { KUBECONFIG })).toEqual(['kube.acme.test:6443']);
  const withPlugin = { KUBECONFIG: `${KUBECONFIG}      command: aws\n` };
  expect(hostsOf(cli('kubectl'), {}, withPlugin)).toContain('*.amazonaws.com:443');
});

it("gives Terraform its tokens' hosts", () => {
  const hosts = hostsOf(cli('terraform'), { TF_TOKEN_tf__state_acme_test: 'x' }, {});
  expect(hosts).toContain('tf-state.acme.test:443');
  expect(hosts).not.toContain('*.amazonaws.com:443');
});

it("gives any other program its variables' hosts and the master's, but no pattern of a tenant's", () => {
  const variables = { VAULT_ADDR: 'https://vault.acme.test/v1', API_HOST: '*.com', NOTE: 'a.test' };
  expect(hostsOf(cli('vault', { allowed_domains: ['*.acme.test'] }), variables, {})).toEqual([
    'vault.acme.test:443',
    '*.acme.test',
  ]);
});
