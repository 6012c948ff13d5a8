import {
  keepPreviousData,
  useInfiniteQuery,
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryResult,
} from '@tanstack/react-query';
import { createContext, useContext, useEffect, useRef } from 'react';
import { useParams } from 'react-router';
import { announce, type News } from '../ui/toasts.tsx';
import {
  ApiError,
  type Input,
  isObject,
  isUnanswered,
  type Reply,
  request,
  type Route,
} from './client.ts';
import type { Actor } from './generated/api.ts';
import { CHANGE_TENANT, may } from './roles.ts';

export const LIVE_MS = 2_000;
export const SLOW_MS = 10_000;
const PAGE_SIZE_MAX = 500;
const WHOLE_LIST_PAGES_MAX = 10;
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

interface ListOptions extends ReadOptions {
  /** Reads on to the end by itself, for a view that counts, groups or searches the items. */
  whole?: boolean;
  /** Stops refreshing after "Load more", for a fast list whose rows would run from the reader. */
  restsWhenExtended?: boolean;
}

/** What to say once a change is made: a fixed text, or what the answer shows to have happened. */
export type Done<Answer> = string | ((answer: Answer) => string | News);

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
  /** When it was last read, in epoch milliseconds. */
  readAt?: number;
  /** Whether pages after the first are shown. */
  isExtended?: boolean;
  /** Goes back to the first page alone. */
  rewind?: () => void;
}

export const ActorContext = createContext<Actor>({ kind: '', tenant: '', key_id: '', name: '' });

export const useActor = (): Actor => useContext(ActorContext);
/** Whatever leads to a route is shown only if this holds. */
export const useMay = (route: Route = CHANGE_TENANT): boolean => may(useActor().kind, route);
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

/** A refresh reads every page that is shown again. */
export function useList<Name extends ListRoute>(
  route: Name,
  input: Input<Name>,
  { refreshMs, enabled, keepLast, whole, restsWhenExtended }: ListOptions = {},
): List<ItemOf<Name>> {
  const tenant = useTenant();
  const queries = useQueryClient();
  const queryKey = [tenant, route, input, whole ? 'whole' : 'pages'];
  const readPage = (page_token?: string): Promise<Page<ItemOf<Name>>> =>
    request(tenant, route, { ...(whole && { page_size: PAGE_SIZE_MAX }), ...input, page_token });
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => (whole ? readOn(readPage, pageParam) : readPage(pageParam)),
    initialPageParam: '',
    getNextPageParam: (page) => page.next_page_token || undefined,
    refetchInterval: ({ state }) => !(restsWhenExtended && state.data?.pages[1]) && refreshMs,
    gcTime: 0,
    enabled,
    placeholderData: keepLast ? keepPreviousData : undefined,
  });
  return {
    data: query.data?.pages.flatMap((page) => page.items),
    error: query.error,
    refetch: query.refetch,
    readAt: query.dataUpdatedAt,
    loadMore: query.hasNextPage ? () => void query.fetchNextPage() : undefined,
    isExtended: (query.data?.pages.length ?? 0) > 1,
    rewind: () => void queries.resetQueries({ queryKey }),
  };
}

async function readOn<Item>(
  readPage: (token?: string) => Promise<Page<Item>>,
  first: string,
): Promise<Page<Item>> {
  let all = await readPage(first);
  for (let pages = 1; all.next_page_token && pages < WHOLE_LIST_PAGES_MAX; pages += 1) {
    const next = await readPage(all.next_page_token);
    all = { ...next, items: [...all.items, ...next.items] };
  }
  return all;
}

export function useSend(): Send {
  const tenant = useTenant();
  return (route, input) => request(tenant, route, input);
}

function rethrowWithDoubt(error: unknown): never {
  if (!isUnanswered(error)) throw error;
  throw new ApiError(
    error.code,
    'Toolplane did not answer, so this may or may not have been done.',
  );
}

/**
 * Makes a change, says `done` with any warnings, and reads all that is on screen again. `mutate`
 * does nothing while a change is on its way. A failure whose view has gone is announced instead.
 */
export function useWrite<Answer, Argument = void>(
  write: (argument: Argument) => Promise<Answer>,
  done?: Done<Answer>,
): UseMutationResult<Answer, Error, Argument> {
  const queries = useQueryClient();
  // `isPending` turns true only at the next render, which a second press can beat.
  const isSending = useRef(false);
  const isShown = useRef(false);
  useEffect(() => {
    isShown.current = true;
    return () => void (isShown.current = false);
  }, []);
  const mutation = useMutation({
    mutationFn: (argument: Argument) => write(argument).catch(rethrowWithDoubt),
    onSuccess(answer) {
      const news = typeof done === 'function' ? done(answer) : done;
      if (typeof news === 'object') announce(news.text, news.tone);
      else if (news) announce(news);
      const warnings = isObject(answer) && Array.isArray(answer.warnings) ? answer.warnings : [];
      for (const warning of warnings) announce(String(warning), 'warning');
    },
    onError({ message }) {
      if (!isShown.current) announce(message, 'bad');
    },
    onSettled() {
      isSending.current = false;
      const readAgain = (): void => void queries.invalidateQueries();
      readAgain();
      setTimeout(readAgain, IN_FORCE_MS);
    },
  });
  const mutate: typeof mutation.mutate = (...given) => {
    if (isSending.current) return;
    isSending.current = true;
    mutation.mutate(...given);
  };
  return { ...mutation, mutate };
}

export function useAgentNames(): string[] {
  const enabled = useMay('GET ~/agents');
  const agents = useList('GET ~/agents', {}, { enabled, whole: true });
  return agents.data?.map(({ name }) => name) ?? [];
}

export function useToolNames(agentId = ''): string[] {
  const tools = useRead('GET ~/tools', { agent_id: agentId }, { enabled: useMay('GET ~/tools') });
  return tools.data?.items.map(({ name }) => name) ?? [];
}

export function useTenantNames(): string[] {
  const enabled = useIsMaster();
  const tenants = useList('GET /v1/admin/tenants', {}, { enabled, whole: true });
  return tenants.data?.map(({ name }) => name) ?? [];
}

/** Shows an answer that has no pages, or a part of one, as a list. */
export function listOf<Data, Item>(from: Loadable<Data>, pick: (data: Data) => Item[]): List<Item> {
  const { data, error, refetch } = from;
  return { data: data === undefined ? undefined : pick(data), error, refetch };
}

/** Shows items that are already at hand as a list. */
export const fixedList = <Item>(data: Item[]): List<Item> => ({
  data,
  error: null,
  refetch: () => data,
});
