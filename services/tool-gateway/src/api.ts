import { RESOURCE_ENDPOINTS } from './admin/configuration/resource-endpoints.ts';
import { DECLARED_ENDPOINTS } from './front-ends/http/endpoints.ts';
import { describeApi } from './front-ends/http/openapi.ts';

/** Every route under `/v1`. */
export const ENDPOINTS = [...DECLARED_ENDPOINTS, ...RESOURCE_ENDPOINTS];

let description: string | undefined;

/** What `/openapi.json` holds. It needs no running service. */
export const openApiJson = (): string => (description ??= JSON.stringify(describeApi(ENDPOINTS)));
