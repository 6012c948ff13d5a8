import { describe, expect, it } from '@jest/globals';
import { compileRule } from '#config';
import { unwrap } from '#contracts';

const judge = (when, args = {}) =>
  unwrap(compileRule(when))({ tool: 'edit', args, context: { user_id: 'ada' } });

describe('compileRule', () => {
  it.each([
    ['args.path.startsWith("deploy/")', { path: 'deploy/a' }, true],
    ['args.path.lowerAscii().matches("^b")', { path: 'A' }, false],
    ['args.count + 1 > 5 && args.share < 1', { count: 5, share: 0.5 }, true],
    ['args.files.exists(file, file.constructor == "x")', { files: [{ constructor: 'x' }] }, true],
    ['has(args.path) ? true : tool in ["edit"] && context.user_id == "ada"', {}, true],
    ['args.id == 7960607143101464577', { id: 7960607143101464577n }, true],
    ['args.id in [7960607143101464577]', { id: 7960607143101464576n }, false],
    ['args.id == 18446744073709551615u', { id: 2n ** 64n - 2n }, false],
    ['args.id > 9223372036854775807', { id: 2n ** 63n }, true],
    ['args.id > 1000', { id: 10n ** 30n }, true],
    ['type(args.path) == string', { path: '' }, true],
  ])('evaluates %s', (when, args, expected) => {
    expect(judge(when, args)).toBe(expected);
  });

  it.each([
    ['args.path.startsWith(', /found|expect/],
    ['arg.path == "a"', /"arg" is unknown/],
    ['args.path.beginsWith("a")', /no function "beginsWith"/],
    ['context.user == "ada"', /context has no "user"/],
  ])('refuses %s before it ever runs', (when, message) => {
    expect(() => unwrap(compileRule(when))).toThrow(message);
  });

  it('throws on a missing argument or a result that is not a boolean', () => {
    expect(() => judge('args.path == "a"')).toThrow('path');
    expect(() => judge('tool')).toThrow('not true or false');
  });
});
