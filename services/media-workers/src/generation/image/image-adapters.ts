import { z } from 'zod';
import { detailOf, ProviderFailure } from '../../chain/provider-failure.ts';
import type { ProviderHttp } from '../../chain/provider-http.ts';
import { answerParts, geminiReply, generatePath, textOf } from '../../vendors/gemini-protocol.ts';
import { callMiniMax } from '../../vendors/minimax-protocol.ts';
import {
  type Download,
  type GenerationChain,
  type Generator,
  longerThan,
  producing,
} from '../generated-file.ts';

export const ASPECT_RATIOS = ['1:1', '3:4', '4:3', '9:16', '16:9'] as const;

export interface ImageRequest {
  prompt: string;
  aspectRatio: (typeof ASPECT_RATIOS)[number];
}

/** Each vendor has its own bounds on edges and pixels. */
const SIZES = {
  '1:1': { openai: '1024x1024', dashscope: '1280*1280', byteplus: '2048x2048' },
  '3:4': { openai: '1152x1536', dashscope: '1104*1472', byteplus: '1728x2304' },
  '4:3': { openai: '1536x1152', dashscope: '1472*1104', byteplus: '2304x1728' },
  '9:16': { openai: '864x1536', dashscope: '960*1696', byteplus: '1440x2560' },
  '16:9': { openai: '1536x864', dashscope: '1696*960', byteplus: '2560x1440' },
};

const imagesReply = z.object({
  data: z.array(z.looseObject({ b64_json: z.string().nullish(), url: z.string().nullish() })),
});

function imageFrom(
  http: ProviderHttp,
  image: z.output<typeof imagesReply>['data'][number] | undefined,
): Buffer | Download {
  if (image?.b64_json) return Buffer.from(image.b64_json, 'base64');
  const url = image?.url;
  if (url) return () => http.download(url);
  throw new ProviderFailure('rejected', `it gave no image. ${detailOf(image)}`);
}

const openAi: Generator<ImageRequest> = {
  provider: 'openai',
  model: 'gpt-image-2.6-flare',
  async run({ prompt, aspectRatio }, { http, model }) {
    const body = { model, prompt, n: 1, size: SIZES[aspectRatio].openai };
    const { data } = await http.post('/images/generations', body, imagesReply);
    return imageFrom(http, data[0]);
  },
};

const gemini: Generator<ImageRequest> = {
  provider: 'gemini',
  model: 'gemini-nano-banana-2.1',
  async run({ prompt, aspectRatio }, { http, model }) {
    const body = {
      contents: [{ parts: [{ text: prompt }] }],
      generationConfig: {
        responseModalities: ['TEXT', 'IMAGE'],
        imageConfig: { aspectRatio, imageSize: '1K' },
      },
    };
    const parts = answerParts(await http.post(generatePath(model), body, geminiReply));
    const image = parts.find(({ inlineData }) => inlineData)?.inlineData;
    return imageFrom(http, { b64_json: image?.data, message: textOf(parts) });
  },
};

const miniMaxReply = z.object({
  data: z.object({
    image_base64: z.array(z.string()).nullish(),
    image_urls: z.array(z.string()).nullish(),
  }),
});

const miniMax: Generator<ImageRequest> = {
  provider: 'minimax',
  model: 'image-01',
  declines: ({ prompt }) => longerThan(1_500, prompt),
  async run({ prompt, aspectRatio }, { http, model }) {
    const body = { model, prompt, aspect_ratio: aspectRatio, n: 1, response_format: 'base64' };
    const { data } = await callMiniMax(http, '/v1/image_generation', body, miniMaxReply);
    return imageFrom(http, { b64_json: data.image_base64?.[0], url: data.image_urls?.[0] });
  },
};

const dashScopeMessage = z.object({ content: z.array(z.object({ image: z.string().optional() })) });
const dashScopeReply = z.object({
  output: z.object({ choices: z.array(z.object({ message: dashScopeMessage })) }),
});

const dashScope: Generator<ImageRequest> = {
  provider: 'dashscope',
  model: 'wan2.6-t2i',
  async run({ prompt, aspectRatio }, { http, model }) {
    const body = {
      model,
      input: { messages: [{ role: 'user', content: [{ text: prompt }] }] },
      // Left out, `n` is 4, and each is billed.
      parameters: { size: SIZES[aspectRatio].dashscope, n: 1 },
    };
    const path = '/api/v1/services/aigc/multimodal-generation/generation';
    const { output } = await http.post(path, body, dashScopeReply);
    const url = output.choices[0]?.message.content.find(({ image }) => image)?.image;
    return imageFrom(http, { url });
  },
};

const bytePlus: Generator<ImageRequest> = {
  provider: 'byteplus',
  model: 'seedream-5-0-260128',
  async run({ prompt, aspectRatio }, { http, model }) {
    const size = SIZES[aspectRatio].byteplus;
    const body = { model, prompt, size, response_format: 'b64_json', watermark: false };
    const { data } = await http.post('/images/generations', body, imagesReply);
    return imageFrom(http, data[0]);
  },
};

export const imageChain: GenerationChain<ImageRequest> = {
  name: 'create_image',
  adapters: producing('image', [openAi, gemini, miniMax, dashScope, bytePlus], () => ({
    images: 1,
  })),
  timeoutMs: 300_000,
  paid: true,
};
