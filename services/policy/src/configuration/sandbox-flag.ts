import { withValue } from '#config';
import type { JsonObject } from '#contracts';

/** The `--sandbox` of `toolplane up`. It stands in for the platform's backend, and is not stored. */
export class SandboxFlag {
  constructor(private readonly backend?: string) {}

  over(document: JsonObject = {}): JsonObject {
    return this.backend ? withValue(document, ['sandbox', 'backend'], this.backend) : document;
  }
}
