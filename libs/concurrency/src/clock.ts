/** The time of day, injected so that tests can move it. */
export class Clock {
  now(): Date {
    return new Date();
  }
}
