import type { Bus } from '#bus';
import { Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { Embeddings, isFault } from '#contracts';
import type { Embed, Knowledge } from '#knowledge-tools';

const REVIEW_RETRY_MS = 5000;

/** Vectors come from media-workers, which holds the providers' keys. */
export const embedThrough =
  (bus: Bus): Embed =>
  async ({ tenant, model, texts, timeoutMs }) => {
    const request = {
      tenant,
      provider: model.embedding_provider,
      model: model.embedding_model,
      api_base: model.embedding_api_base,
      texts,
    };
    const { configured, vectors } = await bus.request(Embeddings.embed, request, { timeoutMs });
    // The copy starts at an address that a Float32Array accepts.
    const decode = (text: string): Float32Array =>
      new Float32Array(new Uint8Array(Buffer.from(text, 'base64')).buffer);
    return configured ? vectors.map(decode) : undefined;
  };

/** Runs the embedder, and has it look again at a tenant whose configuration has changed. */
export class EmbeddingWorker {
  private readonly changedTenants = new Set<string>();
  private readonly reviewer = new Repeater('Reviewing embeddings', REVIEW_RETRY_MS, () =>
    this.review(),
  );
  private stopListening?: () => void;

  constructor(
    private readonly knowledge: Knowledge,
    private readonly config: ConfigCache,
  ) {}

  start(): void {
    this.stopListening = this.config.onChange((tenants) => {
      for (const tenant of tenants) this.changedTenants.add(tenant);
      this.reviewer.wake();
    });
    this.reviewer.start();
    this.knowledge.embedder.start();
  }

  async stop(): Promise<void> {
    this.stopListening?.();
    await Promise.all([this.reviewer.stop(), this.knowledge.embedder.stop()]);
  }

  private async review(): Promise<boolean> {
    const [tenant] = this.changedTenants;
    if (tenant === undefined) return false;
    this.changedTenants.delete(tenant);
    try {
      await this.knowledge.embedder.review(await this.config.snapshot(tenant));
    } catch (error) {
      if (isFault(error, 'not_found')) return true;
      this.changedTenants.add(tenant);
      throw error;
    }
    return true;
  }
}
