import { definePack } from '#tool-kit';
import type { ChainRunner } from './chain/chain-runner.ts';
import { createForumTopicTool } from './chat/create-forum-topic.tool.ts';
import type { FeishuClient } from './chat/feishu-client.ts';
import { listGroupMembersTool } from './chat/list-group-members.tool.ts';
import type { ExtractorPool } from './fetch/extraction/extractor-pool.ts';
import { webFetchTool } from './fetch/web-fetch.tool.ts';
import { createAudioTool } from './generation/audio/create-audio.tool.ts';
import { createImageTool } from './generation/image/create-image.tool.ts';
import { ttsTool } from './generation/speech/tts.tool.ts';
import { createVideoTool } from './generation/video/create-video.tool.ts';
import type { JobStore } from './generation/video/job-store.ts';
import type { DocumentParser } from './reading/document-parser.ts';
import { readAudioTool } from './reading/read-audio.tool.ts';
import { readDocumentTool } from './reading/read-document.tool.ts';
import { readImageTool } from './reading/read-image.tool.ts';
import { readVideoTool } from './reading/read-video.tool.ts';
import type { SearchCache } from './search/search-cache.ts';
import { webSearchTool } from './search/web-search.tool.ts';

export interface MediaUses {
  runner: ChainRunner;
  searches: SearchCache;
  extractor: ExtractorPool;
  jobs: Pick<JobStore, 'of'>;
  parser: DocumentParser;
  feishu: FeishuClient;
}

export const mediaPack = definePack<MediaUses>({
  name: 'media',
  host: 'media-workers',
  tools: [
    webSearchTool,
    webFetchTool,
    createImageTool,
    createAudioTool,
    createVideoTool,
    ttsTool,
    readImageTool,
    readAudioTool,
    readVideoTool,
    readDocumentTool,
    createForumTopicTool,
    listGroupMembersTool,
  ],
});
