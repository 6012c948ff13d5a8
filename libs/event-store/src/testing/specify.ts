import { expect } from '@jest/globals';

/** Tests of a decider that read as histories: `given(events).when(command).thenEvents(events)`. */
export const specify = (decider) => (history) => ({
  when(command) {
    const state = history.reduce((before, event) => decider.evolve(before, event), decider.initial);
    const decision = decider.decide(command, state);
    return {
      thenEvents: (events) => expect(decision).toEqual({ ok: true, value: events }),
      thenRefused: (code, message = /./) =>
        expect(decision).toEqual({
          ok: false,
          error: { code, message: expect.stringMatching(message) },
        }),
    };
  },
});
