import type { ReactNode } from 'react';
import type { McpDefinition } from '../api/generated/api.ts';
import { useList, useSend } from '../api/hooks.ts';
import { Diff } from '../ui/changes.tsx';
import { Action } from '../ui/dialogs.tsx';
import { Section } from '../ui/page.tsx';
import { Problem } from '../ui/states.tsx';
import { LoadMore } from '../ui/table.tsx';

const shown = ({ digest: _digest, ...definition }: McpDefinition): object => definition;

/** Accepting names the digest, so that only the version on screen is let in. */
export function ChangedTools({ server }: { server: string }): ReactNode {
  const send = useSend();
  const changes = useList('GET ~/mcp/servers/{server}/changes', { server });
  return (
    <>
      <Problem error={changes.error} retry={changes.refetch} />
      {changes.data?.map(
        ({ tool, definition, proposed }) =>
          proposed && (
            <Section card key={proposed.digest + tool} title={`${tool} has changed, and is held`}>
              <Diff
                before={definition.digest ? shown(definition) : undefined}
                after={shown(proposed)}
              />
              <div className="row">
                <Action
                  label="Accept this version"
                  done={`Accepted ${tool}.`}
                  confirm={`Models will read the new definition of ${tool}, and may call it again.`}
                  run={() =>
                    send('POST ~/mcp/servers/{server}/accept', {
                      server,
                      body: { tool, digest: proposed.digest },
                    })
                  }
                />
              </div>
            </Section>
          ),
      )}
      <LoadMore list={changes} />
    </>
  );
}
