import type { InjectionToken, Provider } from '@nestjs/common';
import { Bus, Responder } from '#bus';
import { ConfigCache } from '#config-cache';
import { ToolHost, type ToolRunner } from '#tool-kit';
import type { Token } from './definition.ts';
import { ServiceSettings } from './settings.ts';

type Tokens<Parts extends unknown[]> = { [Index in keyof Parts]: Token<Parts[Index]> };

/** Wires a plain class, which so needs no decorator. The compiler checks the list of its parts. */
export function provide<Instance, Parts extends unknown[]>(
  Class: new (...parts: Parts) => Instance,
  parts: NoInfer<Tokens<Parts>>,
): Provider;
export function provide<Instance, Parts extends unknown[]>(
  token: Token<Instance>,
  parts: [...Tokens<Parts>],
  make: (...parts: Parts) => Instance | Promise<Instance>,
): Provider;
export function provide(
  token: object,
  parts: object[],
  make?: (...parts: unknown[]) => unknown,
): Provider {
  const Class = token as new (...parts: unknown[]) => unknown;
  return {
    provide: Class,
    inject: parts as InjectionToken[],
    useFactory: make ?? ((...made) => new Class(...made)),
  };
}

/** For a class that has so many parts that it takes them by name. */
export function provideNamed<Parts extends object>(
  Class: new (parts: Parts) => unknown,
  tokens: NoInfer<{ [Name in keyof Parts]: Token<Parts[Name]> }>,
): Provider {
  const names = Object.keys(tokens);
  return {
    provide: Class,
    inject: Object.values(tokens) as InjectionToken[],
    useFactory: (...made: unknown[]) =>
      new Class(Object.fromEntries(names.map((name, at) => [name, made[at]])) as Parts),
  };
}

/** Hosts tools behind NATS. List `ToolHost` among the service's workers too. */
export function provideToolHost<Parts extends unknown[]>(
  parts: [...Tokens<Parts>],
  makeRunners: (...parts: Parts) => ToolRunner[],
): Provider {
  return {
    provide: ToolHost,
    inject: [Bus, ConfigCache, ServiceSettings, Responder, ...parts] as InjectionToken[],
    useFactory: (
      bus: Bus,
      config: ConfigCache,
      settings: ServiceSettings,
      { id }: Responder,
      ...made: Parts
    ) => new ToolHost(bus, config, settings.workspaceRoot, makeRunners(...made), id),
  };
}
