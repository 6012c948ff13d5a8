/** A browser without a screen: it keeps cookies and follows redirects. */
export class Visitor {
  private readonly cookies = new Map<string, string>();

  async open(
    url: string,
    form?: Record<string, string>,
    { follow = true, headers = {} } = {},
  ): Promise<{ url: string; status: number; text: string }> {
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const post = form && { method: 'POST', body: new URLSearchParams(form) };
    const response = await fetch(url, {
      ...post,
      headers: { cookie, ...headers },
      redirect: 'manual',
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      this.cookies.set(name!, value!);
    }
    const page = { url, status: response.status, text: await response.text() };
    const location = response.headers.get('location');
    if (!location) return page;
    const next = new URL(location, url).href;
    return follow ? this.open(next) : { ...page, url: next };
  }

  async signIn(link: string, login: string) {
    return this.open((await this.open(link, {})).url, { login });
  }
}
