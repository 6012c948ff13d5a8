import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  type McpCallerKeys,
  McpCallers,
  type McpSignInBeginning,
  type McpSignInLink,
  type McpSignInListRequest,
  type McpSignInPage,
  type McpSignInParties,
  type McpSignInReference,
  type McpSignInReturn,
  McpSignIns,
  type McpSignOut,
  type TenantReference,
  type WebAddress,
} from '#contracts';
import { CallerSigner } from '../caller/caller-tokens.ts';
import { SignInFlow } from './sign-in-flow.ts';
import { SignInRecords } from './sign-in-records.ts';

@Controller()
export class SignInsController {
  constructor(
    private readonly flow: SignInFlow,
    private readonly records: SignInRecords,
    private readonly signer: CallerSigner,
  ) {}

  @Handles(McpCallers.getKeys)
  async callerKeys({ tenant }: TenantReference): Promise<McpCallerKeys> {
    return { keys: await this.signer.publicKeys(tenant) };
  }

  @Handles(McpSignIns.list)
  list(request: McpSignInListRequest): Promise<McpSignInPage> {
    return this.records.list(request);
  }

  @Handles(McpSignIns.revoke)
  revoke(request: McpSignInReference): Promise<McpSignOut> {
    return this.records.revoke(request);
  }

  @Handles(McpSignIns.describe)
  describe({ code }: McpSignInLink): Promise<McpSignInParties> {
    return this.flow.describe(code);
  }

  @Handles(McpSignIns.begin)
  begin(request: McpSignInBeginning): Promise<WebAddress> {
    return this.flow.begin(request);
  }

  @Handles(McpSignIns.finish)
  finish(request: McpSignInReturn): Promise<McpSignInParties> {
    return this.flow.finish(request);
  }
}
