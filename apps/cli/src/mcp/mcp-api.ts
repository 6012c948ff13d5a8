import { Api, type ClientOptions, path } from '../support/api.ts';

const PAGE_COUNT_MAX = 1_000;

interface Page<Item> {
  items: Item[];
  next_page_token?: string;
}

/** A tenant's MCP routes of the admin API. */
export class McpApi {
  private constructor(private readonly api: Api) {}

  static async connect(options: ClientOptions): Promise<McpApi> {
    return new McpApi(await Api.connect(options));
  }

  get<Reply>(route: string): Promise<Reply> {
    return this.api.request('GET', this.base + route);
  }

  post<Reply>(route: string, body: object): Promise<Reply> {
    return this.api.request('POST', this.base + route, { body });
  }

  delete<Reply>(route: string): Promise<Reply> {
    return this.api.request('DELETE', this.base + route);
  }

  async list<Item>(route: string, query: Record<string, string | undefined> = {}): Promise<Item[]> {
    const items: Item[] = [];
    let page_token: string | undefined;
    for (let count = 0; count < PAGE_COUNT_MAX; count += 1) {
      const page: Page<Item> = await this.api.request('GET', this.base + route, {
        query: { ...query, page_token },
      });
      items.push(...page.items);
      page_token = page.next_page_token;
      if (!page_token) break;
    }
    return items;
  }

  private get base(): string {
    return path`/v1/admin/tenants/${this.api.tenant}/mcp`;
  }
}
