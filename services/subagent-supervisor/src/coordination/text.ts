import { cut, encodedBytes } from '#tool-kit';

export function cutToBytes(text: string, bytesMax: number): string {
  let kept = text;
  for (let bytes = encodedBytes(kept); bytes > bytesMax; bytes = encodedBytes(kept)) {
    kept = cut(kept, Math.floor((kept.length * bytesMax * 0.95) / bytes));
  }
  return kept;
}
