import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  McpAccess,
  type McpAccessAsk,
  type McpAccessListRequest,
  type McpAccessPage,
  type McpAccessReference,
  type McpAccessRequest,
  type McpAccessReview,
} from '#contracts';
import { AccessRequests } from './access-requests.ts';

@Controller()
export class AccessRequestsController {
  constructor(private readonly requests: AccessRequests) {}

  @Handles(McpAccess.request)
  request(ask: McpAccessAsk): Promise<McpAccessRequest> {
    return this.requests.request(ask);
  }

  @Handles(McpAccess.list)
  list(request: McpAccessListRequest): Promise<McpAccessPage> {
    return this.requests.list(request);
  }

  @Handles(McpAccess.get)
  get(reference: McpAccessReference): Promise<McpAccessRequest> {
    return this.requests.get(reference);
  }

  @Handles(McpAccess.review)
  review(review: McpAccessReview): Promise<McpAccessRequest> {
    return this.requests.review(review);
  }
}
