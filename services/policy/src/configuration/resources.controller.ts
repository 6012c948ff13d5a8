import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  Resources,
  type EffectiveSettingsList,
  type EffectiveSettingsRequest,
  type Resource,
  type ResourceListRequest,
  type ResourcePage,
  type ResourceRequest,
  type ResourceWrite,
  type ResourceWritten,
  type ScopePageRequest,
  type TenantPage,
} from '#contracts';
import { ResourceEditor } from './resource-editor.ts';

@Controller()
export class ResourcesController {
  constructor(private readonly editor: ResourceEditor) {}

  @Handles(Resources.listTenants)
  listTenants(request: ScopePageRequest): Promise<TenantPage> {
    return this.editor.listTenants(request);
  }

  @Handles(Resources.list)
  list(request: ResourceListRequest): Promise<ResourcePage> {
    return this.editor.list(request);
  }

  @Handles(Resources.read)
  read(request: ResourceRequest): Promise<Resource> {
    return this.editor.read(request);
  }

  @Handles(Resources.write)
  write(request: ResourceWrite): Promise<ResourceWritten> {
    return this.editor.write(request);
  }

  @Handles(Resources.effectiveSettings)
  effectiveSettings(request: EffectiveSettingsRequest): Promise<EffectiveSettingsList> {
    return this.editor.effectiveSettings(request);
  }
}
