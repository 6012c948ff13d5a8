const DAY_MS = 86_400_000;
const PERIODS_MAX = 4;
const MONTH_NAMES = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const SEASON_STARTS: Record<string, number> = { spring: 2, summer: 5, fall: 8, autumn: 8 };

const MONTH = String.raw`(?<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?`;
const DAY = String.raw`(?<day>[0-3]?\d)(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?<year>(?:19|20)\d\d)`;

/** The most exact spelling comes first, and takes its text away from the others. */
const SPELLINGS = [
  String.raw`${YEAR}[-/_.年](?<month>[01]?\d)[-/_.月](?<day>[0-3]?\d)`,
  String.raw`${YEAR}(?<month>[01]\d)(?<day>[0-3]\d)`,
  String.raw`${DAY} (?:of )?${MONTH}(?![a-z])(?:,? ?${YEAR})?`,
  String.raw`${MONTH} (?:the )?${DAY}(?!\d)(?:,? ?${YEAR})?`,
  String.raw`${MONTH},? (?:of )?${YEAR}`,
  String.raw`${YEAR}[-/年](?<month>[01]?\d)`,
  String.raw`(?<season>spring|summer|fall|autumn) (?:of )?${YEAR}`,
  String.raw`(?:in|of|during|since|last|this|early|late|mid)[ -]${MONTH}(?![a-z])`,
  YEAR,
].map((spelling) => new RegExp(String.raw`(?<![a-z\d])${spelling}(?!\d)`, 'gi'));

/** A day, some months or a year. Without `year` it means any year. `month` counts from 0. */
export interface Period {
  year?: number;
  month: number;
  monthCount: number;
  day?: number;
}

export function findPeriods(text: string): Period[] {
  const periods: Period[] = [];
  let rest = text;
  for (const spelling of SPELLINGS) {
    for (const match of rest.matchAll(spelling)) {
      const period = toPeriod(match.groups ?? {});
      if (!period) continue;
      periods.push(period);
      rest = rest.replace(match[0], ' ');
    }
  }
  return periods.slice(0, PERIODS_MAX);
}

function toPeriod(parts: Record<string, string | undefined>): Period | undefined {
  const year = parts.year ? Number(parts.year) : undefined;
  const season = SEASON_STARTS[parts.season?.toLowerCase() ?? ''];
  if (season) return { year, month: season, monthCount: 3 };
  if (!parts.name && !parts.month) return { year, month: 0, monthCount: 12 };
  const name = parts.name?.slice(0, 3).toLowerCase();
  const month = name ? MONTH_NAMES.indexOf(name) : Number(parts.month) - 1;
  const day = parts.day ? Number(parts.day) : undefined;
  const isReal = month >= 0 && month < 12 && (day === undefined || (day >= 1 && day <= 31));
  return isReal ? { year, month, monthCount: 1, day } : undefined;
}

/** The day that a document is about, in days since 1970: from its path, or else its first lines. */
export function dayOfDocument(path: string, text: string): number | undefined {
  const periods = [...findPeriods(path), ...findPeriods(text.slice(0, 200))];
  const exact = periods.find(({ year, day }) => year !== undefined && day !== undefined);
  return exact?.year === undefined
    ? undefined
    : Date.UTC(exact.year, exact.month, exact.day) / DAY_MS;
}

export const dayOfTime = (time: Date): number => Math.floor(time.getTime() / DAY_MS);

/**
 * From 1 for a day inside the period down to 0. People tell of things after they happen, so the
 * days that follow count for more than those before.
 */
export function closeness(period: Period, day: number): number {
  const year = period.year ?? new Date(day * DAY_MS).getUTCFullYear();
  const first = Date.UTC(year, period.month, period.day ?? 1) / DAY_MS;
  const last = period.day ? first : Date.UTC(year, period.month + period.monthCount, 0) / DAY_MS;
  if (day < first) return Math.max(0, 0.5 - (first - day) / 16);
  return day <= last ? 1 : Math.max(0, 0.8 - (day - last) / 20);
}
