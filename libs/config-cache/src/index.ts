export { ConfigCache, type TenantSecrets } from './config-cache.ts';
