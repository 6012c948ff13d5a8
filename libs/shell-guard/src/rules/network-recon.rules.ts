import { Options } from '../text/options.ts';
import { anyOf, rulesOf, runs, type ShellRule } from './shell-rule.ts';

export const networkRecon: ShellRule[] = rulesOf('network_recon', [
  {
    reason: 'This scans or listens in on a network. Use curl to check one known address.',
    matches: runs(`nmap zenmap nping masscan zmap zgrab zgrab2 rustscan naabu unicornscan arp-scan
      netdiscover nbtscan fping hping hping3 nikto nuclei sqlmap wpscan gobuster dirb ffuf wfuzz
      feroxbuster amass dnsenum dnsrecon enum4linux hydra tcpdump tshark ettercap bettercap arping arpspoof
      dirsearch dirbuster subfinder sublist3r fierce theharvester medusa ncrack patator responder
      crackmapexec netexec smbmap snmpwalk onesixtyone ngrep dumpcap tcpflow dsniff sslscan whatweb
      airodump-ng aircrack-ng kismet`),
    blocks: ['nmap -sS example.test', 'timeout 9 masscan -p80 example.test'],
    allows: ['grep nmap ~/.vimrc', 'ss -ltn'],
  },
  {
    reason: 'This opens a tunnel into or out of the network. Ask the operator for a route.',
    matches: anyOf(
      runs('ngrok chisel frpc frps cloudflared sshuttle bore localtunnel zrok rathole ligolo gost'),
      runs('ssh autossh', (_, { args }) => {
        const options = Options.leading(args, '-i -o -p -l -F');
        const forwards = options.values('-o').some((setting) => /^\w+forward\b/i.test(setting));
        return forwards || options.has('-L -R -D -w');
      }),
    ),
    blocks: [
      'ngrok http 80',
      'ssh -o DynamicForward=1080 example.test',
      'ssh -fNR 80:localhost:80 example.test',
    ],
    allows: ['ssh example.test ls -R'],
  },
]);
