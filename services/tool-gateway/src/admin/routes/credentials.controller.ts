import { Body, Delete, Get, Headers, Param, Put, Query, type Type } from '@nestjs/common';
import { ApiBody } from '@nestjs/swagger';
import { z } from 'zod';
import { userCredentialSchema } from '#config';
import {
  type Actor,
  type AdminDone,
  adminDoneShape,
  Fault,
  isJsonObject,
  type UserCredentialInfo,
  userCredentialInfoShape,
  type UserCredentialPage,
  userCredentialPageShape,
  UserCredentials,
} from '#contracts';
import {
  Acting,
  AdminController,
  component,
  PageQuery,
  PolicyClient,
  Replies,
} from '../kit/index.ts';
import { HostQuery } from './queries.dto.ts';
import { conditionsOf } from './resource-client.ts';
import { SetsUnread, Writes } from './resource.dto.ts';
import { itemPath, type ResourceRoute, type RouteValues } from './resources.ts';

const credentialSchema = component('UserCredential', () =>
  z.toJSONSchema(userCredentialSchema, { io: 'input' }),
);

/** Each user's own credential for the items of one section. */
export function credentialsController(route: ResourceRoute): Type {
  const placeOf = (at: RouteValues): { tenant?: string; resource: string; user_id?: string } => ({
    tenant: at.tenant,
    resource: itemPath(route, at).slice(-2).join('/'),
    user_id: at.user,
  });

  @AdminController(`${route.collection}/${route.item}/credentials`)
  class CredentialsController {
    constructor(private readonly policy: PolicyClient) {}

    @Get()
    @Replies(userCredentialPageShape, 'Lists who has a credential. Values are never shown.')
    list(
      @Acting() actor: Actor,
      @Param() at: RouteValues,
      @Query() { page_token, page_size }: PageQuery,
    ): Promise<UserCredentialPage> {
      return this.policy.ask(UserCredentials.list, {
        actor,
        ...placeOf(at),
        page_token,
        page_size,
      });
    }

    @Put(':user')
    @SetsUnread()
    @ApiBody({ schema: credentialSchema })
    @Replies(userCredentialInfoShape, "Sets a user's credential, for one host if it names one.")
    put(
      @Acting() actor: Actor,
      @Param() at: RouteValues,
      @Body() credential: unknown,
      @Headers('if-match') match?: string,
      @Headers('if-none-match') noneMatch?: string,
    ): Promise<UserCredentialInfo> {
      if (!isJsonObject(credential))
        throw new Fault('bad_request', 'The body must be a JSON object.');
      const request = { actor, ...placeOf(at), credential, ...conditionsOf(match, noneMatch) };
      return this.policy.change(UserCredentials.set, request);
    }

    @Delete(':user')
    @Writes()
    @Replies(adminDoneShape, "Removes a user's credentials.")
    remove(
      @Acting() actor: Actor,
      @Param() at: RouteValues,
      @Query() { host_scope }: HostQuery,
      @Headers('if-match') match?: string,
    ): Promise<AdminDone> {
      const credential = { host_scope };
      const request = { actor, ...placeOf(at), credential, ...conditionsOf(match) };
      return this.policy.change(UserCredentials.remove, request);
    }
  }
  const name = `${route.name}CredentialsController`;
  return Object.defineProperty(CredentialsController, 'name', { value: name });
}
