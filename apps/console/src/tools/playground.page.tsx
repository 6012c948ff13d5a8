import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { isUnanswered, type JsonObject } from '../api/client.ts';
import type { CallResult, CataloguedTool } from '../api/generated/api.ts';
import { LIVE_MS, useAgentNames, useRead, useSend } from '../api/hooks.ts';
import { Result } from '../calls/result.tsx';
import { Form, SchemaForm } from '../forms/schema-form.tsx';
import { readSchema } from '../forms/schema.ts';
import { Suggested } from '../forms/suggested.tsx';
import { useAddress, useLinks } from '../ui/address.ts';
import { Status } from '../ui/badges.tsx';
import { SelectFilter, TextFilter } from '../ui/filters.tsx';
import { json } from '../ui/format.ts';
import { Page, Section, Toolbar } from '../ui/page.tsx';
import { Empty, Loaded, Problem } from '../ui/states.tsx';
import { Steps } from '../ui/steps.tsx';
import { type TrialCall, useTrialCall } from './trial-call.ts';

const FIRST_TOOL = 'datetime';

interface Caller {
  agent_id: string;
  user_id: string;
}

export function PlaygroundPage(): ReactNode {
  const address = useAddress();
  const agents = useAgentNames();
  const caller = {
    agent_id: address.get('agent_id') || (agents[0] ?? ''),
    user_id: address.get('user_id'),
  };
  const tools = useRead('GET ~/tools', caller, { keepLast: true });
  const name = address.get('tool') || FIRST_TOOL;
  const tool = tools.data?.items.find((it) => it.name === name);
  const names = tools.data?.items.map((it) => it.name) ?? [];
  return (
    <Page
      title="Playground"
      about="Call a tool as an agent would. The call is real: judged, run and recorded."
    >
      <Toolbar>
        <SelectFilter name="tool" label="Tool" options={[FIRST_TOOL, ...names]} show={String} />
        <SelectFilter name="agent_id" label="Agent" options={agents} show={(it) => `as ${it}`} />
        <TextFilter name="user_id" label="For user" />
      </Toolbar>
      <Loaded from={tools}>
        {() =>
          tool ? (
            <Trial key={name} tool={tool} caller={caller} />
          ) : (
            <Empty title={`This agent has no tool ${name}`} />
          )
        }
      </Loaded>
    </Page>
  );
}

function Trial({ tool, caller }: { tool: CataloguedTool; caller: Caller }): ReactNode {
  const send = useSend();
  const [args, setArgs] = useState<JsonObject>({});
  const context = { ...caller, session_key: `console:${caller.agent_id}` };
  const body = { tool: tool.name, args, context };
  const call = useTrialCall();
  const check = useMutation({
    mutationFn: (asked: TrialCall) => send('POST /v1/tools/check', { body: asked }),
  });
  // A verdict holds only for what was asked. A result is a fact, and says whose it is.
  const checked = json(check.variables) === json(body) ? check : undefined;
  const isResendSafe = isUnanswered(call.error) && json(call.variables) === json(body);
  function checkPolicy({ currentTarget }: MouseEvent<HTMLButtonElement>): void {
    if (currentTarget.form?.reportValidity()) check.mutate(body);
  }
  function run(): void {
    check.reset();
    call.mutate(body);
  }
  const footer = (
    <>
      <button className="primary" disabled={call.isPending}>
        <Play /> Run
      </button>
      <button type="button" onClick={checkPolicy}>
        Check policy only
      </button>
    </>
  );
  return (
    <div className="columns">
      {/* Text that is not yet JSON changes no argument, but outdates the verdict too. */}
      <div onInput={check.reset}>
        <Form onSubmit={run} footer={footer}>
          <p className="muted prose">{tool.description}</p>
          <Suggested>
            <SchemaForm
              label="Arguments"
              schema={readSchema(tool.parameters)}
              value={args}
              onChange={setArgs}
            />
          </Suggested>
        </Form>
      </div>
      <div className="stack pinned" aria-live="polite">
        <Problem error={checked?.error} />
        {checked?.data && (
          <Section card title="Verdict" aside={<Status state={checked.data.verdict} />}>
            <Steps steps={checked.data.steps} />
          </Section>
        )}
        <Problem error={call.error} />
        {isResendSafe && <p className="muted">Press Run to find out. It will not run twice.</p>}
        {call.data && <Outcome key={call.submittedAt} first={call.data} asked={call.variables} />}
        {call.isPending && <div className="loading" role="status" aria-label="Running" />}
        {call.isIdle && !checked && (
          <Empty title="The result appears here">Ctrl-Enter runs it too.</Empty>
        )}
      </div>
    </div>
  );
}

/** Follows a call that is held or still running to its end. */
function Outcome({ first, asked }: { first: CallResult; asked: TrialCall }): ReactNode {
  const link = useLinks();
  const { call_id } = first;
  const later = useRead(
    'POST /v1/calls/get',
    { body: { call_id, wait_ms: 0 } },
    {
      enabled: first.state !== 'finished',
      refreshMs: LIVE_MS,
      until: ({ state }) => state === 'finished',
    },
  );
  const result = later.data ?? first;
  const state = result.error?.code ?? (result.state === 'finished' ? 'ok' : result.state);
  return (
    <Section card title={`Result as ${asked.context?.agent_id}`} aside={<Status state={state} />}>
      <Result result={result} />
      <Problem error={later.error} />
      {result.state === 'awaiting_approval' ? (
        <Link to={link('approvals')}>Decide it in Approvals</Link>
      ) : (
        <Link to={link('calls', { open: call_id })}>See it in the journal</Link>
      )}
    </Section>
  );
}
