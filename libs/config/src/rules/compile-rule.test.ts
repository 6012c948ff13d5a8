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
