import type { CliPreset } from './preset.ts';
import { AWS_HOSTS, AZURE_HOSTS, GOOGLE_HOSTS } from './service-hosts.ts';

const NAMESPACE_OR_NODE = /^(namespaces?|ns|nodes?|no)\//i;

export const kubectl: CliPreset = {
  env: [{ name: 'KUBECONFIG', file: true }],
  timeout_seconds: 60,
  // Besides the cluster: where its sign-in plugin gets a token.
  hosts: ({ KUBECONFIG: text = '' }) => [
    ...(/command\W+(\S*\/)?aws\b/.test(text) ? AWS_HOSTS : []),
    ...(/command\W+(\S*\/)?(gke-)?gcloud\b/.test(text) ? GOOGLE_HOSTS : []),
    ...(/command\W+(\S*\/)?kubelogin\b/.test(text) ? AZURE_HOSTS : []),
  ],
  tips: 'Kubernetes CLI. Use -o json or -o jsonpath, since pipes are not available.',
  // The versions behind Google's dispatcher, and the sign-in plugins that a kubeconfig may name.
  helpers: 'diff kubectl.1.* aws aws-iam-authenticator gke-gcloud-auth-plugin gcloud kubelogin',
  syntax: {
    bundles: { valuedLetters: 'noclLke' },
    switches: '-i -t -it -ti -q --stdin --tty --quiet --rm --command --attach',
  },
  valued_flags: '-n --namespace --context --cluster --user -o --output -l --selector -f --filename',
  deny_flags: `-s --server --cluster --kubeconfig --kuberc --proxy-url --insecure-skip-tls-verify
    --certificate-authority --tls-server-name -v --v --vmodule
    --enable-helm --helm-command --enable-alpha-plugins --enable-exec`,
  deny_subcommands: [
    String.raw`delete (.*,)?(namespaces?|ns|nodes?|no)([,/.].*)?`,
    'drain|cordon|proxy',
    'config view|set.*',
    'create token',
  ],
  refuses: (args, flags) => {
    const namesOne = args.some((word) => NAMESPACE_OR_NODE.test(word));
    if (args.includes('delete') && namesOne) return 'deleting a namespace or a node';
    if (args.includes('delete') && flags.find('--raw')) return 'delete --raw';
    // A pod could answer with a redirect, which kubectl follows with the token.
    if (flags.values('--raw').some((path) => /^[^?]*(\/proxy|%)/.test(path))) return 'a proxy path';
    const choosesUser = flags.find('--user') && !args.some((word) => /^(create|set)$/.test(word));
    if (choosesUser) return '--user, where --context serves';
    // Plain HTTP is what cloud metadata and the services on loopback speak.
    const sources = args.includes('kustomize')
      ? args
      : flags.values('-f --filename -k --kustomize');
    return sources.some((source) => /(^|,)"?http:/i.test(source)) ? 'an http: address' : undefined;
  },
};
