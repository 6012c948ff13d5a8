import type { CallResult } from '../api/generated/api.ts';
import { words } from '../ui/format.ts';
import type { News } from '../ui/toasts.tsx';

/** The server accepts a ruling that changes nothing, so its report decides what is said. */
export const rulingNews =
  (verb: 'Approved' | 'Rejected', tool: string) =>
  ({ ruling, error }: CallResult): News => {
    if (!ruling?.took_effect) {
      const text = `${tool}: ${ruling?.message}`;
      return {
        tone: 'warning',
        text:
          verb === 'Rejected' ? `${text}\nYour rejection and its reason were not recorded.` : text,
      };
    }
    if (verb === 'Rejected' || !error) return { tone: 'good', text: `${verb} ${tool}.` };
    return { tone: 'warning', text: `Approved ${tool}. It then ended as ${words(error.code)}.` };
  };
