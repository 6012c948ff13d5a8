import { type CallContext, type Caller, Fault } from '#contracts';

const ORIGINS_MAX = 16;

export const outsideRun = (context: CallContext): CallContext => ({
  ...context,
  run_id: '',
  turn_id: '',
});

/** The contexts that must all allow a tool before a run that this caller starts may use it. */
export function originsOf({ context, origins = [] }: Omit<Caller, 'tenant'>): CallContext[] {
  const all = [...origins, outsideRun(context)];
  const distinct = [...new Map(all.map((origin) => [JSON.stringify(origin), origin])).values()];
  if (distinct.length > ORIGINS_MAX) {
    const chain = `This run is the last in a chain of ${ORIGINS_MAX} that started one another.`;
    throw new Fault('tool_failed', `${chain} Do the work here instead.`);
  }
  return distinct;
}
