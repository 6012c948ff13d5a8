import { describe, expect, it } from '@jest/globals';
import { parseTime } from './iso-time.ts';
import { wallTimeMs } from './time-zone.ts';
import { isActiveAt, nextRunMs, problemWith, timingOf } from './timing.ts';

const cron = (expression, time_zone = 'UTC') => timingOf({ kind: 'cron', expression, time_zone });

function runsAfter(timing, from: string, count: number) {
  let atMs = Date.parse(from);
  return Array.from({ length: count }, () => {
    atMs = nextRunMs(timing, atMs)!;
    return new Date(atMs).toISOString().slice(5, 16);
  });
}

describe('when the clocks change', () => {
  it.each([
    [
      'keeps the local time',
      '0 9 * * *',
      'America/New_York',
      '2027-03-13T00:00Z',
      ['03-13T14:00', '03-14T13:00'],
    ],
    [
      'runs a skipped time after the jump',
      '30 2 * * *',
      'America/New_York',
      '2027-03-13T12:00Z',
      ['03-14T07:30', '03-15T06:30'],
    ],
    [
      'finds a skipped time from inside the jump',
      '30 2 * * *',
      'America/New_York',
      '2027-03-14T07:10Z',
      ['03-14T07:30'],
    ],
    [
      'runs a repeated time once',
      '30 1 * * *',
      'America/New_York',
      '2027-11-06T12:00Z',
      ['11-07T05:30', '11-08T06:30'],
    ],
    [
      'does not go back from inside the repeat',
      '30 1 * * *',
      'America/New_York',
      '2027-11-07T06:10Z',
      ['11-08T06:30'],
    ],
    [
      'keeps an hourly job going through the repeat',
      '0 * * * *',
      'Europe/Berlin',
      '2027-10-30T23:30Z',
      ['10-31T00:00', '10-31T01:00', '10-31T02:00'],
    ],
    [
      'keeps a frequent job even across the jump',
      '*/30 * * * *',
      'Europe/Berlin',
      '2027-03-28T00:10Z',
      ['03-28T00:30', '03-28T01:00', '03-28T01:30'],
    ],
    [
      'handles a half-hour change',
      '15 2 * * *',
      'Australia/Lord_Howe',
      '2027-10-02T00:00Z',
      ['10-02T15:45', '10-03T15:15'],
    ],
    [
      'handles a skipped midnight',
      '0 0 * * *',
      'America/Santiago',
      '2027-09-04T12:00Z',
      ['09-05T04:00', '09-06T03:00'],
    ],
  ])('%s', (_title, expression, zone, from, expected) => {
    expect(runsAfter(cron(expression, zone), from, expected.length)).toEqual(expected);
  });

  it.each(['America/New_York', 'Europe/London', 'Pacific/Chatham'])(
    'runs a daily job on each day of a year in %s',
    (zone) => {
      let atMs = Date.parse('2027-01-01T00:00Z');
      const days = Array.from({ length: 365 }, () => {
        atMs = nextRunMs(cron('50 1 * * *', zone), atMs)!;
        return Math.floor(wallTimeMs(zone, atMs) / 86_400_000);
      });
      expect(days.map((day) => day - days[0]!)).toEqual([...days.keys()]);
    },
  );
});

it('reads weekdays in the zone, and finds a leap day', () => {
  expect(runsAfter(cron('0 8 * * mon', 'Asia/Tokyo'), '2027-01-01T00:00Z', 1)).toEqual([
    '01-03T23:00',
  ]);
  expect(runsAfter(cron('0 0 29 2 *'), '2027-01-01T00:00Z', 1)).toEqual(['02-29T00:00']);
});

it('counts an interval from when it was due', () => {
  expect(nextRunMs(timingOf({ kind: 'every', every_ms: 100 }), 1_350, 1_000)).toBe(1_400);
});

it('keeps to active hours that cross midnight', () => {
  const night = timingOf({
    kind: 'every',
    every_ms: 3 * 3_600_000,
    active_hours: '22:00-06:00',
    time_zone: 'Asia/Kolkata',
  });
  const activeAt = (time) => isActiveAt(night, Date.parse(`2027-01-01T${time}+05:30`));
  expect(['21:59', '22:00', '00:00', '05:59', '06:00'].map(activeAt)).toEqual([
    false,
    true,
    true,
    true,
    false,
  ]);
  expect(runsAfter(night, '2027-01-01T12:00+05:30', 4)).toEqual([
    '01-01T16:30',
    '01-01T19:30',
    '01-01T22:30',
    '01-02T16:30',
  ]);
});

it.each([
  [cron('* * * *'), /five fields/],
  [cron('* * * * * *'), /five fields/],
  [cron('61 * * * *'), /not valid/],
  [cron('0 0 30 2 *'), /never/],
  [cron('* * * * *', 'Mars/Olympus'), /no time zone/],
  [timingOf({ kind: 'at', at_ms: 5 }), /future/],
  [timingOf({ kind: 'every', every_ms: 1, active_hours: '25:00-06:00' }), /active_hours/],
  [timingOf({ kind: 'every', every_ms: 1, active_hours: '06:00-06:00' }), /different/],
])('says what is wrong with %j', (timing, message) => {
  expect(problemWith(timing, Date.parse('2027-01-01'))).toMatch(message);
});

it.each([
  ['2099-02-01T23:00:00+08:00', '2099-02-01T15:00:00.000Z'],
  ['2099-02-01 23:00-0330', '2099-02-02T02:30:00.000Z'],
  ['2099-02-01T23:00:00.25z', '2099-02-01T23:00:00.250Z'],
  ['2027-07-01T09:00', '2027-07-01T07:00:00.000Z'],
  ['2027-03-28T02:30', '2027-03-28T01:30:00.000Z'],
  ['2027-03-28T12:00', '2027-03-28T10:00:00.000Z'],
  ['2027-10-31T02:30', '2027-10-31T00:30:00.000Z'],
])('reads %s in Berlin as %s', (text, instant) => {
  expect(parseTime(text, 'Europe/Berlin')).toMatchObject({ value: Date.parse(instant) });
});

it.each(['2099-02-30T10:00Z', '2099-02-01', '2099-02-01T25:00Z', 'tomorrow', '1/2/2099 10:00'])(
  'does not guess what time %s is',
  (text) => expect(parseTime(text, 'UTC')).toMatchObject({ error: { code: 'invalid_arguments' } }),
);
