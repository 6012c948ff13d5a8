import { Fault, isFault } from '#contracts';
import { log } from '#telemetry';
import type { Adapter, Attempt } from '../../chain/chain.types.ts';
import { networkFailure, ProviderFailure } from '../../chain/provider-failure.ts';
import { ProviderHttp } from '../../chain/provider-http.ts';
import { pollUntil } from '../../chain/provider-poll.ts';
import type { SpooledFile } from '../../files/spool.ts';
import { collect, type GenerationChain } from '../generated-file.ts';
import { bytePlusVideo, geminiVideo, type JobEnd, miniMaxVideo } from './video-adapters.ts';
import type { VideoRequest, VideoVendor } from './video-adapters.ts';

const CANCEL_MS_MAX = 5_000;

export interface Job {
  provider: string;
  model: string;
  /** Null until the provider has accepted it. */
  jobId: string | null;
  /** The kind of failure, if it came to nothing. */
  failure: string | null;
}

/** The jobs of one call. They outlive the process, so that a video is never paid for twice. */
export interface CallJobs {
  list(): Promise<Job[]>;
  /** Records the intent to submit. Gives the earlier record instead if there is one. */
  begin(provider: string, model: string): Promise<Job | undefined>;
  update(job: Job): Promise<void>;
}

export type RecordedRequest = VideoRequest & { jobs: CallJobs };

function recorded(vendor: VideoVendor): Adapter<RecordedRequest, SpooledFile> {
  const { provider } = vendor;
  return {
    provider,
    operation: 'generate_content',
    model: vendor.model,
    async run(request, attempt) {
      const { http, model } = attempt;
      const earlier = await request.jobs.begin(provider, model);
      if (earlier?.failure) throw new ProviderFailure('rejected', 'it failed earlier in this call');
      if (earlier?.jobId === null) throw unsure(provider, 'a worker stopped meanwhile');
      const job: Job = earlier ?? { provider, model, jobId: null, failure: null };
      try {
        if (job.jobId === null) {
          job.jobId = await submit(vendor, request, attempt);
          http.billed = { media_ms: request.seconds * 1000 };
          // The job is paid for by now, so it is polled even if it cannot be recorded.
          await request.jobs
            .update(job)
            .catch(() => log.warn({ provider }, 'a job went unrecorded'));
        }
        const end = await awaitEnd(vendor, job.jobId, attempt);
        if ('failure' in end) {
          http.billed = {};
          throw new ProviderFailure('rejected', `its job ended: ${end.failure}`);
        }
        return await collect('video', http, end.content, job.jobId);
      } catch (error) {
        // A host that is stopping leaves the record as it is, for the next one.
        const isOver = !http.signal.aborted || isFault(http.signal.reason, 'timeout');
        if (error instanceof ProviderFailure && isOver) {
          await request.jobs.update({ ...job, failure: error.kind });
        }
        throw error;
      }
    },
  };
}

const unsure = (provider: string, cause: string): Fault =>
  new Fault(
    'outcome_unknown',
    `The video was handed to ${provider}, which may have billed it, but ${cause}. ` +
      'It was not sent again. Call create_video again to make a new one.',
  );

async function submit(
  vendor: VideoVendor,
  request: VideoRequest,
  attempt: Attempt,
): Promise<string> {
  const { http } = attempt;
  try {
    return await vendor.submit(request, attempt);
  } catch (error) {
    const { aborted, reason } = http.signal;
    if (!http.isUnanswered || (aborted && !isFault(reason, 'timeout'))) throw error;
    throw unsure(vendor.provider, 'no reply came');
  }
}

/** A job that may still be running ends the call: the next provider would be a second bill. */
async function awaitEnd(vendor: VideoVendor, jobId: string, { http }: Attempt): Promise<JobEnd> {
  try {
    return await pollUntil(http.signal, () => vendor.poll(jobId, http));
  } catch (error) {
    const { aborted, reason } = http.signal;
    if (aborted && !isFault(reason, 'cancelled', 'timeout')) throw reason;
    const farewell = new ProviderHttp(http.account, AbortSignal.timeout(CANCEL_MS_MAX));
    await vendor.cancel?.(jobId, farewell).catch(() => {
      log.warn({ provider: vendor.provider }, 'a video job could not be cancelled');
    });
    const cause = networkFailure(aborted ? reason : error);
    throw new Fault(
      cause.kind === 'timeout' ? 'timeout' : 'tool_failed',
      `${vendor.provider} accepted the video as job ${jobId}, but gave no result: ` +
        `${cause.describe(http.account.key)}. It may be billed, so no other provider was tried.`,
    );
  }
}

export const videoChain: GenerationChain<RecordedRequest> = {
  name: 'create_video',
  adapters: [miniMaxVideo, geminiVideo, bytePlusVideo].map(recorded),
  timeoutMs: 900_000,
  paid: true,
};
