import { cut } from '#tool-kit';

export { cut };

export const encodedBytes = (text: string): number => Buffer.byteLength(JSON.stringify(text));

export function cutToBytes(text: string, bytesMax: number): string {
  let kept = text;
  for (let bytes = encodedBytes(kept); bytes > bytesMax; bytes = encodedBytes(kept)) {
    kept = cut(kept, Math.floor((kept.length * bytesMax * 0.95) / bytes));
  }
  return kept;
}
