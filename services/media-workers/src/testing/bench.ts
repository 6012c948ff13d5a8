import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import { makeSnapshot, secretPath } from '#config';
import type { MeterReading } from '#contracts';
import { LandlockSandbox } from '#sandbox';
import { bindPack, runInvocation, workspaceOf } from '#tool-kit';
import { ChainRunner } from '../chain/chain-runner.ts';
import { ProviderBreaker } from '../chain/provider-breaker.ts';
import { CATALOGUE, factsOf } from '../chain/provider-catalogue.ts';
import { FeishuClient } from '../chat/feishu-client.ts';
import { ExtractorPool } from '../fetch/extraction/extractor-pool.ts';
import { mediaPack, type MediaUses } from '../media.pack.ts';
import { DocumentParser } from '../reading/document-parser.ts';
import { SearchCache } from '../search/search-cache.ts';
import { FakeProvider } from './fake-provider.ts';

export const keyOf = (provider: string) => `made-up-${provider}-key`;

/** Every provider, with or without a key, lives at `/<name>` on one loopback server. */
export const baseUrlsAt = (url: string) =>
  Object.fromEntries(
    [...Object.keys(CATALOGUE), 'local'].map((name) => [name, { base_url: `${url}/${name}` }]),
  );

const noJobs = {
  of(): never {
    throw new Error('This test has no database.');
  },
};

/** The media tools without the bus around them. Everything is fresh for each test. */
export class Bench {
  fake!: FakeProvider;
  uses!: MediaUses;
  root = '';
  tenant = '';
  user = '';
  now = 0;
  secrets: Record<string, string> = {};
  config: any;
  platform: any;
  private readings: MeterReading[] = [];
  private readonly extractor = new ExtractorPool();

  constructor() {
    beforeAll(async () => {
      this.fake = await FakeProvider.start();
      this.root = mkdtempSync(join(tmpdir(), 'media-test-'));
    });
    beforeEach(() => this.reset());
    afterAll(async () => {
      this.fake.stop();
      await this.extractor.stop();
      rmSync(this.root, { recursive: true });
    });
  }

  get snapshot() {
    const { tenant, platform, config } = this;
    return makeSnapshot({ tenant, platform, config, naming_key: 'naming' });
  }

  get workspace() {
    return workspaceOf(this.root, this.snapshot, 'agent', this.user);
  }

  readonly meter = (reading: MeterReading) => void this.readings.push(reading);

  /** Each unit that was metered, with its provider. */
  get used() {
    return this.readings.flatMap(({ provider, units }) =>
      Object.entries(units).flatMap(([unit, count]) =>
        count ? `${provider} ${count} ${unit}` : [],
      ),
    );
  }

  giveKeys(...providers: string[]) {
    for (const provider of providers) this.giveSecret(factsOf(provider).secret!, keyOf(provider));
  }

  giveSecret(name: string, value: string) {
    this.secrets[secretPath('secrets', name)] = value;
  }

  set(tool: string, settings: object) {
    this.config.settings[tool] = settings;
  }

  call(name: string, args: any, options: { signal?: AbortSignal; recordId?: string } = {}) {
    const { signal = new AbortController().signal, recordId = randomUUID() } = options;
    const context: any = { agent_id: 'agent', user_id: this.user, channel: '', chat_id: 'here' };
    const invocation = {
      recordId,
      tool: { name, source: 'builtin' as const },
      args,
      caller: { tenant: this.tenant, context },
      snapshot: this.snapshot,
      deadlineMs: Infinity,
    };
    const reporter = { signal, progress() {}, scrub() {}, meter: this.meter, async audit() {} };
    return runInvocation([bindPack(mediaPack, this.uses)], this.root, invocation, reporter);
  }

  async savedBy({ media }: { media?: { path: string }[] }) {
    return this.workspace.readBytes(media![0]!.path, Infinity);
  }

  private reset() {
    this.fake.reset();
    this.tenant = `t${randomUUID().slice(0, 8)}`;
    this.user = 'user';
    this.secrets = {};
    this.readings = [];
    this.config = { agents: { agent: {} }, settings: {} };
    const network = { allow_private: ['127.0.0.1'] };
    this.platform = { providers: baseUrlsAt(this.fake.url), network };
    const now = () => this.now;
    this.uses = {
      runner: new ChainRunner(async () => this.secrets, new ProviderBreaker(now)),
      searches: new SearchCache(now),
      extractor: this.extractor,
      jobs: noJobs,
      parser: new DocumentParser(new LandlockSandbox()),
      feishu: new FeishuClient(now),
    };
  }
}
