const [LINE_FEED, CARRIAGE_RETURN] = [0x0a, 0x0d];

/** Edits the ASCII in a stream of bytes, whole lines at a time. Other bytes pass as they are. */
export class LineRewriter {
  private partial: Uint8Array[] = [];

  constructor(private readonly rewrite: (lines: string) => string) {}

  /** The lines that this chunk completes. */
  push(chunk: Uint8Array): Buffer {
    const end = Math.max(chunk.lastIndexOf(LINE_FEED), chunk.lastIndexOf(CARRIAGE_RETURN)) + 1;
    this.partial.push(chunk.subarray(0, end || chunk.length));
    if (end === 0) return Buffer.alloc(0);
    const lines = this.flush();
    this.partial.push(chunk.subarray(end));
    return lines;
  }

  flush(): Buffer {
    const bytes = Buffer.concat(this.partial.splice(0));
    const text = bytes.toString('latin1');
    const rewritten = this.rewrite(text);
    return rewritten === text ? bytes : Buffer.from(rewritten, 'latin1');
  }
}

export function rewriteLines(
  rewrite: (lines: string) => string,
): TransformStream<Uint8Array, Uint8Array> {
  const rewriter = new LineRewriter(rewrite);
  return new TransformStream({
    transform: (chunk, controller) => controller.enqueue(rewriter.push(chunk)),
    flush: (controller) => controller.enqueue(rewriter.flush()),
  });
}

export function rewriteBody(response: Response, rewrite: (lines: string) => string): Response {
  if (!response.body) return response;
  const rewritten = new Response(response.body.pipeThrough(rewriteLines(rewrite)), response);
  rewritten.headers.delete('content-length');
  return rewritten;
}
