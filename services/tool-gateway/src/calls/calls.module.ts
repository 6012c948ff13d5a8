import { Global, Module } from '@nestjs/common';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import {
  BudgetLedger,
  CallRelay,
  Checkpoints,
  JournalQuota,
  JournalReader,
  JournalWriter,
  OpenCalls,
  OwnerLease,
  Retention,
  ScriptLog,
  Sealer,
  UsageEvents,
} from '#journal';
import { provide, provideNamed, ServiceSettings } from '#service';
import { Approvals } from './approvals.ts';
import { Catalogue } from './catalogue/catalogue.ts';
import { Authenticator } from './authenticator.ts';
import { Hooks } from './hooks.ts';
import { SpareAccounts } from './spare-accounts.ts';
import { BatchRunner } from './batch-runner.ts';
import { CallOutcomes } from './call-outcomes.ts';
import { CallOwner } from './call-owner.ts';
import { CallPipeline } from './call-pipeline.ts';
import { CallStarter } from './call-starter.ts';
import { CallWatcher } from './call-watcher.ts';
import { Callers } from './callers.ts';
import { Dispatcher } from './dispatcher.ts';
import { Door } from './door.ts';
import { Examiner } from './examiner.ts';
import { Extensions } from './extensions.ts';
import { HeldCalls } from './held/held-calls.ts';
import { OutcomeTeller } from './held/outcome-teller.ts';
import { Answers } from './questions/answers.ts';
import { Issuers } from './identity/issuers.ts';
import { KeyUses } from './identity/key-uses.ts';
import { SignIns } from './identity/sign-ins.ts';
import { OffSwitch } from './off-switch.ts';
import { Quotas } from './quotas.ts';
import { Refusals } from './refusals.ts';
import { MediaForwarder } from './runs/media-forwarder.ts';
import { RunIdentities } from './runs/run-identities.ts';
import { RunReaper } from './runs/run-reaper.ts';
import { SupervisorClient } from './runs/supervisor-client.ts';
import { Scripts } from './scripts/scripts.ts';
import { Slots } from './slots.ts';
import { Sweeper } from './sweeper.ts';
import { Metering } from './usage/metering.ts';

const providers = [
  provide(Issuers, [ConfigCache, Clock]),
  provide(SignIns, [Database, ConfigCache, Issuers, Clock]),
  provide(KeyUses, [Bus, Clock]),
  provide(Authenticator, [ConfigCache, ServiceSettings, Issuers, SignIns, KeyUses, Clock]),
  provide(Catalogue, [Extensions], ({ catalogue }) => catalogue),
  provide(Callers, [RunIdentities]),
  provide(Slots, []),
  provide(Dispatcher, [Bus, ServiceSettings, Extensions, MediaForwarder]),

  provide(RunIdentities, [Bus]),
  provide(MediaForwarder, [Bus]),
  provide(SupervisorClient, [Bus, Authenticator]),
  provide(RunReaper, [Bus, RunIdentities, OpenCalls, CallOutcomes]),

  provide(Sealer, [ConfigCache]),
  provide(Checkpoints, [Database, Sealer]),
  provide(CallRelay, [Database, Bus, ServiceSettings, Sealer]),
  provide(JournalQuota, [Database, ConfigCache, ServiceSettings]),
  provide(JournalWriter, [Database, CallRelay, JournalQuota]),
  provide(JournalReader, [Database]),
  provide(OpenCalls, [Database]),
  provide(ScriptLog, [Database, JournalWriter]),
  provide(OwnerLease, [Database, ServiceSettings]),
  provide(Retention, [Database, ConfigCache, Checkpoints]),
  provide(UsageEvents, [Database, Bus, ServiceSettings]),
  provide(BudgetLedger, [Database, ConfigCache, UsageEvents, Clock]),
  provide(Metering, [BudgetLedger, UsageEvents, ConfigCache, Clock]),

  provide(Examiner, [Callers, Catalogue, Authenticator, ServiceSettings]),
  provide(SpareAccounts, [Database, ServiceSettings]),
  provide(Hooks, [Bus, Slots, Examiner, SpareAccounts]),
  provide(Quotas, [JournalQuota, Extensions]),
  provide(Refusals, [JournalWriter, JournalQuota]),
  provide(CallOwner, [Dispatcher, JournalWriter, JournalReader, Extensions, ConfigCache, Metering]),
  provide(CallWatcher, [CallOwner, OpenCalls]),
  provide(CallOutcomes, [
    CallOwner,
    CallWatcher,
    Slots,
    JournalReader,
    JournalWriter,
    OpenCalls,
    HeldCalls,
    ScriptLog,
  ]),
  provide(Answers, [Bus, CallOwner, CallOutcomes]),
  provide(HeldCalls, [Database]),
  provide(OutcomeTeller, [Bus, HeldCalls, JournalReader]),
  provide(OffSwitch, [CallOwner, ConfigCache]),
  provide(Sweeper, [OpenCalls, JournalReader, CallOutcomes, OwnerLease]),
  provide(CallStarter, [
    JournalWriter,
    JournalReader,
    OwnerLease,
    Slots,
    CallOwner,
    Sweeper,
    Metering,
  ]),
  provide(CallPipeline, [
    Examiner,
    Hooks,
    Quotas,
    CallStarter,
    CallOwner,
    CallOutcomes,
    Refusals,
    JournalReader,
    HeldCalls,
    Slots,
  ]),
  provide(Door, [Slots, CallOwner, Authenticator]),
  provide(BatchRunner, [CallPipeline, Examiner]),
  provide(Approvals, [ConfigCache, Examiner, CallStarter, CallOutcomes, OpenCalls]),
  provideNamed(Scripts, {
    pipeline: CallPipeline,
    examiner: Examiner,
    authenticator: Authenticator,
    reader: JournalReader,
    log: ScriptLog,
    lease: OwnerLease,
    openCalls: OpenCalls,
    owner: CallOwner,
    outcomes: CallOutcomes,
    held: HeldCalls,
    starter: CallStarter,
    sweeper: Sweeper,
    catalogue: Catalogue,
    settings: ServiceSettings,
  }),
];

/** The lease outlasts the calls that it covers, and the relay outlasts their events. */
export const callWorkers = [
  Retention,
  JournalQuota,
  CallRelay,
  UsageEvents,
  BudgetLedger,
  OwnerLease,
  Sweeper,
  CallWatcher,
  OffSwitch,
  Answers,
  Scripts,
  CallOwner,
  Approvals,
  OutcomeTeller,
  SupervisorClient,
  RunReaper,
  KeyUses,
  SignIns,
];

/** The path of a call. It is given its `Extensions`, and nothing changes it afterwards. */
@Global()
@Module({ providers, exports: providers })
export class CallsModule {}
