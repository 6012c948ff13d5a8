import { Options } from '../text/options.ts';
import { anyOf, rulesOf, runs, type ShellRule } from './shell-rule.ts';

export const networkRecon: ShellRule[] = rulesOf('network_recon', [
  {
    reason: 'This scans or listens in on a network. Use curl to check one known address.',
    matches: runs(`nmap zenmap nping masscan zmap zgrab zgrab2 rustscan naabu unicornscan arp-scan
      netdiscover nbtscan fping hping hping3 nikto nuclei sqlmap wpscan gobuster dirb ffuf wfuzz
      feroxbuster amass dnsenum dnsrecon enum4linux hydra tcpdump tshark ettercap bettercap`),
    blocks: ['nmap -sS example.test', 'timeout 9 masscan -p80 example.test'],
    allows: ['grep nmap ~/.vimrc', 'ss -ltn'],
  },
  {
    reason: 'This opens a tunnel into or out of the network. Ask the operator for a route.',
    matches: anyOf(
      runs('ngrok chisel frpc frps cloudflared sshuttle'),
      runs('ssh autossh', (_, { args }) =>
        Options.leading(args, '-i -o -p -l -F').has('-L -R -D -w'),
      ),
    ),
    blocks: ['ngrok http 80', 'ssh -fNR 80:localhost:80 example.test'],
    allows: ['ssh example.test ls -R'],
  },
]);
