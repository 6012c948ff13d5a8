import type { ErrorCode } from '#contracts';

export const HTTP_STATUS: Record<ErrorCode, number> = {
  bad_request: 400,
  unauthenticated: 401,
  unknown_agent: 404,
  unknown_tool: 404,
  not_found: 404,
  invalid_arguments: 400,
  denied: 403,
  rate_limited: 429,
  quota_exceeded: 507,
  conflict: 409,
  too_large: 413,
  overloaded: 503,
  timeout: 504,
  cancelled: 409,
  tool_failed: 422,
  unavailable: 503,
  outcome_unknown: 502,
  internal: 500,
};
