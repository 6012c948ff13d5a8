import { type MemoryConfig, memoryFor, type Snapshot } from '#config';

import { digestOf, restoredId, type ScopeKey } from '../store/scope.ts';

export type EmbeddingModel = Pick<
  MemoryConfig,
  'embedding_provider' | 'embedding_model' | 'embedding_api_base'
> & {
  /** Vectors are compared only with others of the same id. */
  id: string;
};

/** One vector for each text, or undefined when the tenant has no such provider. Throws on failure. */
export type Embed = (request: {
  tenant: string;
  model: EmbeddingModel;
  texts: string[];
  timeoutMs: number;
}) => Promise<Float32Array[] | undefined>;

export function modelFor(snapshot: Snapshot, { agent_id }: ScopeKey): EmbeddingModel {
  const config = memoryFor(snapshot, restoredId(agent_id));
  const { embedding_provider, embedding_model, embedding_api_base } = config;
  const id = digestOf(
    JSON.stringify([embedding_provider, embedding_model, embedding_api_base]),
  ).slice(0, 16);
  return { id, embedding_provider, embedding_model, embedding_api_base };
}

export function dot(one: Float32Array, other: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < one.length; index += 1) {
    sum += (one[index] ?? 0) * (other[index] ?? 0);
  }
  return sum;
}

/** Between vectors of length 1, the inner product is the cosine. */
export function toUnitLength(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector));
  if (vector.length === 0 || !Number.isFinite(length)) {
    throw new Error('The embedding provider sent a vector that is empty or not made of numbers.');
  }
  return vector.map((value) => value / (length || 1));
}

const FLOAT4_OID = 700;
const ARRAY_HEADER_BYTES = 20;
const ELEMENT_BYTES = 8;

/** A `real[]` in Postgres's binary form, which is many times quicker to make and read than text. */
export function toRealArray(vector: Float32Array): Buffer {
  const bytes = Buffer.allocUnsafe(ARRAY_HEADER_BYTES + vector.length * ELEMENT_BYTES);
  let position = 0;
  for (const word of [1, 0, FLOAT4_OID, vector.length, 1]) {
    position = bytes.writeInt32BE(word, position);
  }
  for (const value of vector) position = bytes.writeFloatBE(value, bytes.writeInt32BE(4, position));
  return bytes;
}

export function fromRealArray(bytes: Buffer): Float32Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset + ARRAY_HEADER_BYTES);
  const vector = new Float32Array((bytes.length - ARRAY_HEADER_BYTES) / ELEMENT_BYTES);
  for (let index = 0; index < vector.length; index += 1) {
    vector[index] = view.getFloat32(index * ELEMENT_BYTES + 4);
  }
  return vector;
}
