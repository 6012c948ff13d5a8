export * from './events-config.ts';
export * from './events-runs.ts';
export * from './internal-admin.ts';
export * from './internal-hosts.ts';
export * from './internal-policy.ts';
export * from './internal-supervisor.ts';
export * from './public-runs.ts';
export * from './public-tools.ts';
