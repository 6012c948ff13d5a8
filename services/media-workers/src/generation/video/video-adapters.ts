import { z } from 'zod';
import type { JsonObject } from '#contracts';
import type { Attempt } from '../../chain/chain.types.ts';
import { detailOf, ProviderFailure } from '../../chain/provider-failure.ts';
import type { ProviderHttp } from '../../chain/provider-http.ts';
import { untilActive } from '../../vendors/gemini-protocol.ts';
import { callMiniMax } from '../../vendors/minimax-protocol.ts';
import type { Download } from '../generated-file.ts';

export interface VideoRequest {
  prompt: string;
  seconds: number;
  aspectRatio: string;
  firstFrame?: { mimeType: string; base64: string };
}

export type JobEnd = { content: Download } | { failure: string };

/** A provider that takes a job and is then asked about it. */
export interface VideoVendor {
  provider: string;
  model: string;
  submit(request: VideoRequest, attempt: Attempt): Promise<string>;
  /** Undefined while the job runs. */
  poll(jobId: string, http: ProviderHttp): Promise<JobEnd | undefined>;
  cancel?(jobId: string, http: ProviderHttp): Promise<unknown>;
}

const jobId = z.union([z.string().min(1), z.number()]).transform(String);
const task = z.looseObject({
  status: z.string(),
  content: z.object({ url: z.string().nullish(), video_url: z.string().nullish() }).nullish(),
});

function contentOf({ prompt, firstFrame }: VideoRequest): JsonObject[] {
  const text = { type: 'text', text: prompt };
  if (!firstFrame) return [text];
  const url = `data:${firstFrame.mimeType};base64,${firstFrame.base64}`;
  return [text, { type: 'image_url', image_url: { url }, role: 'first_frame' }];
}

function endOfTask(http: ProviderHttp, reply: z.output<typeof task>): JobEnd | undefined {
  const status = reply.status.toLowerCase();
  if (['failed', 'cancelled', 'expired'].includes(status)) return { failure: detailOf(reply) };
  if (status !== 'succeeded') return undefined;
  const url = reply.content?.url ?? reply.content?.video_url;
  const unnamed = new ProviderFailure('rejected', 'its reply has no address for it');
  return { content: () => (url ? http.download(url) : Promise.reject(unnamed)) };
}

export const miniMaxVideo: VideoVendor = {
  provider: 'minimax',
  model: 'MiniMax-H3',
  async submit(request, { http, model }) {
    const body = {
      model,
      content: contentOf(request),
      resolution: '2K',
      duration: request.seconds,
      ratio: request.firstFrame ? 'adaptive' : request.aspectRatio,
    };
    const reply = z.object({ task_id: jobId });
    return (await callMiniMax(http, '/v2/video_generation', body, reply)).task_id;
  },
  async poll(id, http) {
    const path = `/v2/query/video_generation/${encodeURIComponent(id)}`;
    return endOfTask(http, (await callMiniMax(http, path, undefined, z.object({ task }))).task);
  },
};

const TASKS = '/contents/generations/tasks';

export const bytePlusVideo: VideoVendor = {
  provider: 'byteplus',
  model: 'dreamina-seedance-2-0-260128',
  async submit(request, { http, model }) {
    const { aspectRatio: ratio, seconds: duration } = request;
    const body = { model, content: contentOf(request), ratio, resolution: '720p', duration };
    return (await http.post(TASKS, body, z.object({ id: jobId }))).id;
  },
  poll: async (id, http) =>
    endOfTask(http, await http.get(`${TASKS}/${encodeURIComponent(id)}`, task)),
  cancel: (id, http) => http.send(`${TASKS}/${encodeURIComponent(id)}`, { method: 'DELETE' }),
};

const stepContent = z.object({
  type: z.string(),
  data: z.string().optional(),
  uri: z.url().optional(),
});
const interaction = z.looseObject({
  status: z.string(),
  steps: z
    .array(z.looseObject({ type: z.string(), content: z.array(stepContent).optional() }))
    .default([]),
});

async function downloadFromGemini(http: ProviderHttp, url: URL): Promise<AsyncIterable<Buffer>> {
  const name = /\/(files\/[\w-]+)(:download)?$/.exec(url.pathname)?.[1];
  if (name) {
    await untilActive(http, name);
    url.pathname = url.pathname.replace(/(:download)?$/, ':download');
  }
  url.searchParams.set('alt', 'media');
  return http.download(url.href, { withKey: true });
}

export const geminiVideo: VideoVendor = {
  provider: 'gemini',
  model: 'gemini-omni-1.2-flash',
  async submit({ prompt, seconds, aspectRatio, firstFrame }, { http, model }) {
    const frames = firstFrame
      ? [{ type: 'image', data: firstFrame.base64, mime_type: firstFrame.mimeType }]
      : [];
    const body = {
      model,
      input: [...frames, { type: 'text', text: prompt }],
      response_format: {
        type: 'video',
        aspect_ratio: aspectRatio,
        resolution: '720p',
        duration: `${seconds}s`,
        delivery: 'uri',
      },
      background: true,
    };
    return (await http.post('/interactions', body, z.object({ id: jobId }))).id;
  },
  async poll(id, http) {
    const reply = await http.get(`/interactions/${encodeURIComponent(id)}`, interaction);
    if (reply.status === 'queued' || reply.status === 'in_progress') return undefined;
    if (reply.status !== 'completed') return { failure: detailOf([reply, ...reply.steps]) };
    const output = reply.steps.findLast(({ type }) => type === 'model_output');
    const { data, uri } = output?.content?.find(({ type }) => type === 'video') ?? {};
    if (data) return { content: () => Buffer.from(data, 'base64') };
    if (!uri) return { failure: 'without a video' };
    return { content: () => downloadFromGemini(http, new URL(uri)) };
  },
  cancel: (id, http) => http.send(`/interactions/${encodeURIComponent(id)}/cancel`, {}),
};
