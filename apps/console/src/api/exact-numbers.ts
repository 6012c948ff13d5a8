declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** The routes that show a call's arguments and result. */
export const showsCalls = (template: string): boolean => /^~\/(calls|approvals)\b/.test(template);

/** A reviver that keeps a large integer as it was written: an approver must see the id that runs. */
export function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const isRounded = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isRounded && context?.source ? JSON.rawJSON(context.source) : value;
}
