import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  Admin,
  type ApplyRequest,
  type ChangeReport,
  type HistoryEntry,
  type HistoryPage,
  type PackedDocument,
  type PreviewReply,
  type PreviewRequest,
  type RevisionRequest,
  type RollbackRequest,
  type ScopePageRequest,
  type ScopeRequest,
} from '#contracts';
import { Files } from './files.ts';
import { History } from './history.ts';

@Controller()
export class FilesController {
  constructor(
    private readonly files: Files,
    private readonly history: History,
  ) {}

  @Handles(Admin.apply)
  apply(request: ApplyRequest): Promise<ChangeReport> {
    return this.files.apply(request);
  }

  @Handles(Admin.preview)
  preview(request: PreviewRequest): Promise<PreviewReply> {
    return this.files.preview(request);
  }

  @Handles(Admin.export)
  export(request: ScopeRequest): Promise<PackedDocument> {
    return this.files.export(request);
  }

  @Handles(Admin.origins)
  origins(request: ScopeRequest): Promise<PackedDocument> {
    return this.files.origins(request);
  }

  @Handles(Admin.history)
  listHistory(request: ScopePageRequest): Promise<HistoryPage> {
    return this.history.list(request);
  }

  @Handles(Admin.revision)
  revision(request: RevisionRequest): Promise<HistoryEntry> {
    return this.history.get(request);
  }

  @Handles(Admin.rollback)
  rollback(request: RollbackRequest): Promise<ChangeReport> {
    return this.history.rollback(request);
  }
}
