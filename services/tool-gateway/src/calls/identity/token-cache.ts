import { TenantCache } from '#concurrency';

const VALUE_BYTES = 600;

/** Gives each tenant its share, though a token's tenant is not known until the token is found. */
export class TokenCache<Value> {
  private readonly tenants = new Map<string, string>();
  private readonly shares: TenantCache<Value>;

  constructor(bytesMax: number) {
    this.shares = new TenantCache(bytesMax, undefined, (token) => this.tenants.delete(token));
  }

  get(token: string): Value | undefined {
    const tenant = this.tenants.get(token);
    return tenant === undefined ? undefined : this.shares.get(tenant, token);
  }

  set(tenant: string, token: string, value: Value): void {
    this.shares.set(tenant, token, value, VALUE_BYTES);
    if (this.shares.get(tenant, token)) this.tenants.set(token, tenant);
  }
}
