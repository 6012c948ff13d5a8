export * from './events-config.ts';
export * from './internal-admin.ts';
export * from './internal-hosts.ts';
export * from './internal-policy.ts';
export * from './public-tools.ts';
