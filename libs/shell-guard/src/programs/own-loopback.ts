import type { Command } from '../reader/command.ts';
import { Options } from '../text/options.ts';
import { CURL_VALUED, WGET_VALUED } from './file-effects.ts';

/** The port may be a variable's value. Should that name another host, the sandbox still judges it. */
const LOOPBACK_URL =
  /^(https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:(\d+|[\uFDD0-\uFDD2]+))?([/?#]|$)/i;

const CLIENTS: Record<string, { valued: string; detours: string }> = {
  curl: {
    valued: `${CURL_VALUED} --json --form --form-string --upload-file --data-urlencode --url
      --cookie --cookie-jar --max-time --connect-timeout --retry --retry-delay --dump-header`,
    detours: `-x --proxy --preproxy --proxy1.0 --socks4 --socks4a --socks5 --socks5-hostname -K
      --config --resolve --connect-to --doh-url --expand-url --alt-svc`,
  },
  wget: {
    valued: `${WGET_VALUED} --post-data --post-file --body-data --body-file --header`,
    detours: '-e --execute -i --input-file --config',
  },
};

/** Whether every address that curl or wget is given is the sandbox's own, with no way round. */
export function staysOnLoopback({ family, args }: Command): boolean {
  const client = CLIENTS[family];
  if (!client) return false;
  const options = Options.of(args, client.valued);
  const urls = [...options.operands, ...options.values('--url')];
  return (
    !options.has(client.detours) && urls.length > 0 && urls.every((url) => LOOPBACK_URL.test(url))
  );
}
