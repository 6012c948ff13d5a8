import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { Fault } from '#contracts';
import { defineTool } from '#tool-kit';
import type { Workspace } from '#workspace';
import type { ChainRunner } from '../../chain/chain-runner.ts';
import { chainSettings, stepsOf } from '../../chain/chain-settings.ts';
import { openMediaFile } from '../../files/media-file.ts';
import { filenameHint, saveGenerated } from '../generation-output.ts';
import type { VideoRequest } from './video-adapters.ts';
import { type CallJobs, videoChain } from './video-chain.ts';

const FIRST_FRAME_BYTES_MAX = 20 * 1024 * 1024;

interface Uses {
  runner: ChainRunner;
  jobs: { of(recordId: string): CallJobs };
}

export const createVideoTool = defineTool({
  name: 'create_video',
  description:
    'Generate a short video from a description, optionally starting from an image, and save it ' +
    'in the workspace. It takes minutes.',
  capability: 'mutating',
  groups: ['media'],
  paths: ['image_path'],
  resumable: true,
  timeoutMs: 3_600_000,
  input: z.strictObject({
    prompt: z.string().trim().min(1).max(7_000),
    duration: z.int().min(4).max(15).default(8).describe('Seconds.'),
    aspect_ratio: z.enum(['16:9', '9:16']).default('16:9'),
    image_path: z.string().min(1).optional().describe('A workspace image for the first frame.'),
    filename_hint: filenameHint,
  }),
  settings: chainSettings(videoChain),
  async run(args, context, uses: Uses) {
    const { recordId, snapshot, settings, workspace, signal, meter } = context;
    const jobs = uses.jobs.of(recordId);
    const open = (await jobs.list()).find(({ failure }) => failure === null);
    // A job that is under way needs no image, and is seen through even if settings have changed.
    const needsFrame = args.image_path !== undefined && !open;
    const request = {
      prompt: args.prompt,
      seconds: args.duration,
      aspectRatio: args.aspect_ratio,
      firstFrame: needsFrame ? await readFrame(workspace, args.image_path ?? '') : undefined,
      jobs,
    };
    const resumed = open && { providers: [{ provider: open.provider, model: open.model }] };
    const steps = stepsOf(videoChain, { ...settings, ...resumed });
    const tenancy = await uses.runner.tenancy(snapshot);
    context.progress({ message: open ? 'Waiting again for the video.' : 'Making the video.' });
    const answer = await uses.runner.run({
      chain: videoChain,
      steps,
      request,
      tenancy,
      signal,
      meter,
    });
    return saveGenerated(answer, context, { folder: 'generated', hint: args.filename_hint });
  },
});

async function readFrame(workspace: Workspace, path: string): Promise<VideoRequest['firstFrame']> {
  const file = await openMediaFile(workspace, path, FIRST_FRAME_BYTES_MAX);
  try {
    if (!file.mimeType.startsWith('image/')) {
      throw new Fault('tool_failed', `${path} is ${file.mimeType}, not an image.`);
    }
    return { mimeType: file.mimeType, base64: (await buffer(file.chunks())).toString('base64') };
  } finally {
    await file.close();
  }
}
