import {
  keepPreviousData,
  useInfiniteQuery,
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryResult,
} from '@tanstack/react-query';
import { createContext, useContext } from 'react';
import { useParams } from 'react-router';
import { announce } from '../ui/toasts.tsx';
import { type Input, isObject, type Reply, request, type Route } from './client.ts';
import type { Actor } from './generated/api.ts';

export const LIVE_MS = 2_000;
export const SLOW_MS = 10_000;
const PAGE_SIZE_MAX = 500;
/** By then a change has reached whichever replica answers next. */
const IN_FORCE_MS = 1_200;

interface Page<Item> {
  items: Item[];
  next_page_token?: string;
}

type ListRoute = { [Name in Route]: Reply<Name> extends Page<unknown> ? Name : never }[Route];
type ItemOf<Name extends Route> = Reply<Name> extends Page<infer Item> ? Item : never;
type Send = <Name extends Route>(route: Name, input: Input<Name>) => Promise<Reply<Name>>;

interface ReadOptions {
  refreshMs?: number | false;
  enabled?: boolean;
  /** Shows the last answer while one for other input is on its way. */
  keepLast?: boolean;
}

interface Settling<Data> {
  /** Stops refreshing once this holds. */
  until?: (data: Data) => boolean;
}

export interface Loadable<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch: () => unknown;
}

export interface List<Item> extends Loadable<Item[]> {
  loadMore?: () => void;
  /** Whether pages after the first are shown. */
  isExtended?: boolean;
  /** Goes back to the first page alone. */
  rewind?: () => void;
}

export const ActorContext = createContext<Actor>({ kind: '', tenant: '', key_id: '', name: '' });

export const useActor = (): Actor => useContext(ActorContext);
export const useReadsAll = (): boolean => ['master', 'admin', 'viewer'].includes(useActor().kind);
export const useIsViewer = (): boolean => useActor().kind === 'viewer';
export const useIsMaster = (): boolean => useActor().kind === 'master';
export const useTenant = (): string => useParams().tenant ?? '';

export function useRead<Name extends Route>(
  route: Name,
  input: Input<Name>,
  { refreshMs, enabled, keepLast, until }: ReadOptions & Settling<Reply<Name>> = {},
): UseQueryResult<Reply<Name>> {
  const tenant = useTenant();
  return useQuery<Reply<Name>>({
    queryKey: [tenant, route, input],
    queryFn: () => request(tenant, route, input),
    refetchInterval: ({ state: { data } }) => !(data && until?.(data)) && refreshMs,
    enabled,
    ...(keepLast && { placeholderData: keepPreviousData }),
  });
}

/** Refreshes only while one page is shown, so that rows stay still for someone who reads back. */
export function useList<Name extends ListRoute>(
  route: Name,
  input: Input<Name>,
  { refreshMs, enabled, keepLast }: ReadOptions = {},
): List<ItemOf<Name>> {
  const tenant = useTenant();
  const queries = useQueryClient();
  const queryKey = [tenant, route, input, 'pages'];
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam: page_token }) =>
      request<Page<ItemOf<Name>>>(tenant, route, { ...input, page_token }),
    initialPageParam: '',
    getNextPageParam: (page) => page.next_page_token || undefined,
    refetchInterval: ({ state }) => (state.data?.pages.length ?? 0) <= 1 && refreshMs,
    gcTime: 0,
    enabled,
    placeholderData: keepLast ? keepPreviousData : undefined,
  });
  return {
    data: query.data?.pages.flatMap((page) => page.items),
    error: query.error,
    refetch: query.refetch,
    loadMore: query.hasNextPage ? () => void query.fetchNextPage() : undefined,
    isExtended: (query.data?.pages.length ?? 0) > 1,
    rewind: () => void queries.resetQueries({ queryKey }),
  };
}

export function useSend(): Send {
  const tenant = useTenant();
  return (route, input) => request(tenant, route, input);
}

/** Makes a change, says `done` with any warnings, and reads all that is on screen again. */
export function useWrite<Answer, Argument = void>(
  write: (argument: Argument) => Promise<Answer>,
  done?: string,
): UseMutationResult<Answer, Error, Argument> {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: write,
    onSuccess(answer) {
      const warnings = isObject(answer) && Array.isArray(answer.warnings) ? answer.warnings : [];
      if (done) announce(done);
      for (const warning of warnings) announce(String(warning), 'warning');
    },
    onSettled() {
      const readAgain = (): void => void queries.invalidateQueries();
      readAgain();
      setTimeout(readAgain, IN_FORCE_MS);
    },
  });
}

export function useAgentNames(): string[] {
  const enabled = useReadsAll();
  const agents = useList('GET ~/agents', { page_size: PAGE_SIZE_MAX }, { enabled });
  return agents.data?.map(({ name }) => name) ?? [];
}

export function useToolNames(agentId = ''): string[] {
  const tools = useRead('GET ~/tools', { agent_id: agentId }, { enabled: useReadsAll() });
  return tools.data?.items.map(({ name }) => name) ?? [];
}

export function useTenantNames(): string[] {
  const enabled = useIsMaster();
  const tenants = useList('GET /v1/admin/tenants', { page_size: PAGE_SIZE_MAX }, { enabled });
  return tenants.data?.map(({ name }) => name) ?? [];
}

/** Shows an answer that has no pages, or a part of one, as a list. */
export function listOf<Data, Item>(from: Loadable<Data>, pick: (data: Data) => Item[]): List<Item> {
  const { data, error, refetch } = from;
  return { data: data === undefined ? undefined : pick(data), error, refetch };
}
