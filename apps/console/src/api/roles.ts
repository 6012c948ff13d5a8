import { ROLES } from './generated/roles.ts';
import type { Route } from './routes.ts';

/** Stands for any change to a tenant, since the same roles may make them all. */
export const CHANGE_TENANT: Route = 'PATCH ~';

/** By the declarations that the gateway enforces. */
export const may = (role: string, route: Route): boolean => ROLES[route].split(' ').includes(role);
