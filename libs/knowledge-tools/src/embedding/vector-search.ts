import type { Scope } from '../store/scope.ts';

export interface VectorQuery {
  scope: Scope;
  modelId: string;
  vector: Float32Array;
  count: number;
  /** Chunks to measure too, however far they are. */
  alsoIds: readonly number[];
}

export interface VectorSearch {
  /** Cosines by chunk id. A few ids may be of chunks that are gone. */
  similarities(query: VectorQuery): Promise<Map<number, number>>;
  /** Called before vectors of this size are stored. */
  prepare(dimensions: number): Promise<void>;
}
