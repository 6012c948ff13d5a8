import { Fault } from '../wire/index.ts';

/** No reply came, so the request may or may not have been carried out. */
export class Silence extends Fault {
  constructor(cause: string) {
    super('unavailable', `Toolplane did not answer: ${cause}.`);
  }
}
