import {
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { type Actor, Fault } from '#contracts';
import type { Principal } from '../../calls/access.ts';
import { Authenticator } from '../../calls/authenticator.ts';

export const ADMITTED_KINDS = 'admittedKinds';

type AdminRequest = FastifyRequest<{ Params: { tenant?: string } }>;

const principals = new WeakMap<AdminRequest, Principal>();

/** Lets in the kinds of key that a route names, and each only for its own tenant. */
@Injectable()
export class AdminGuard implements CanActivate {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly reflector: Reflector,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<AdminRequest>();
    const principal = await this.authenticator.identify(request.headers.authorization ?? '');
    const targets = [context.getHandler(), context.getClass()];
    const kinds = this.reflector.getAllAndOverride<string[]>(ADMITTED_KINDS, targets);
    if (!kinds.includes(principal.kind)) {
      const needed = `This needs a key of kind ${kinds.join(' or ')}`;
      throw new Fault('denied', `${needed}, and yours is of kind ${principal.kind}.`);
    }
    const { tenant = principal.tenant } = request.params;
    if (principal.kind !== 'master' && tenant !== principal.tenant) {
      throw new Fault('denied', `This key belongs to the tenant ${principal.tenant}.`);
    }
    principals.set(request, principal);
    return true;
  }
}

function principalOf(context: ExecutionContext): Principal {
  const principal = principals.get(context.switchToHttp().getRequest());
  if (!principal) throw new Error('This route has no AdminGuard.');
  return principal;
}

/** The principal behind the request. */
export const Holder = createParamDecorator((_data, context) => principalOf(context));

/** The same, as the policy service is told of it. */
export const Acting = createParamDecorator((_data, context): Actor => {
  const { kind, tenant = '', id, name } = principalOf(context);
  return { kind, tenant, key_id: id, name };
});
