import { listOf } from '../../text/names.ts';

export const overTls = (hosts: string): string[] => listOf(hosts).map((host) => `${host}:443`);

export const AWS_HOSTS = overTls('*.amazonaws.com *.amazonaws.com.cn *.api.aws');
export const AZURE_HOSTS = overTls(
  'login.microsoftonline.com management.azure.com graph.microsoft.com *.core.windows.net *.vault.azure.net',
);
export const GITHUB_HOSTS = overTls('github.com *.github.com *.githubusercontent.com');
export const GOOGLE_HOSTS = overTls('*.googleapis.com accounts.google.com');
