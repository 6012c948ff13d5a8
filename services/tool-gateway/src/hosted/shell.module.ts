import { Module } from '@nestjs/common';
import { customToolsFor, withCliTips } from '#policy-engine';
import { Catalogue } from '../calls/catalogue/catalogue.ts';

/** Offers a tenant's custom tools, and tells of its credentialed CLIs in `exec`'s description. */
@Module({})
export class ShellModule {
  constructor(catalogue: Catalogue) {
    catalogue.addSource({
      toolsFor: (snapshot, { context }) => customToolsFor(snapshot, context.agent_id),
    });
    catalogue.addPresenter((tools, snapshot, { context }) =>
      tools.map((tool) => withCliTips(tool, snapshot, context.agent_id)),
    );
  }
}
