/** A key format that identifies itself by a fixed marker, usually its prefix. */
export interface KeyFormat {
  /** The possible markers, separated by spaces: two characters or more each. */
  markers: string;
  /** What follows. An open-ended repeat may only come where it cannot fail: that keeps time linear. */
  body: RegExp;
  /** The part of the key that comes before the marker, if any. */
  lead?: RegExp;
  /** The marker is distinctive enough to count in the middle of a word. */
  anywhere?: boolean;
  /** The marker is part of an address, and only the body is secret. */
  keepsMarker?: boolean;
}

function key(markers: string, body: RegExp, options: Partial<KeyFormat> = {}): KeyFormat {
  return { markers, body, ...options };
}

function webhook(markers: string, body: RegExp): KeyFormat {
  return { markers, body, anywhere: true, keepsMarker: true };
}

export const VENDOR_FORMATS: Readonly<Record<string, KeyFormat>> = {
  toolplane: key('tp_', /[\w-]{1,64}_[a-f\d]{40,}/),
  toolplaneSignIn: key('tps_', /[a-f\d]{40,}/),
  // A header cannot run into another header, or each of many would be read to the end of the text.
  jwt: key(
    'eyJ eyA ewo',
    /(?:(?![_-]e[yw][JAo])[\w-]){8,8192}\.(?:e[yw3][\w-]*(?:\.[\w-]+)?|(?:[\w-]{0,1024}\.){1,3}[\w-]{8,})/,
  ),

  anthropic: key('sk-ant-', /[a-z]{2,8}\d\d-[\w-]{16,}/, { anywhere: true }),
  openAi: key('sk-proj- sk-svcacct- sk-admin- sk-None- sk-or-v1- sk-lf-', /[\w-]{20,}/),
  openAiCompatible: key(
    'sk-',
    /(?=[\w-]{0,24}(?:[A-Za-z\d]{16}|[a-z\d][A-Z]{2}|[A-Z]\d[a-z]))[\w-]{20,}/,
  ),
  googleApiKey: key('AIza', /[\w-]{30,}/),
  googleOAuth: key('ya29.c. ya29. GOCSPX- 1//0 AQ.Ab', /[\w-]{24,}/),
  groq: key('gsk_', /[A-Za-z\d]{40,}/),
  huggingFace: key('hf_ api_org_', /[A-Za-z\d]{30,}/),
  replicate: key('r8_', /[A-Za-z\d]{30,}/),
  xAiPerplexityCerebras: key('xai- pplx- csk-', /[A-Za-z\d]{40,}/),
  fireworks: key('fw_', /[A-Za-z\d]{22,}/),
  togetherNvidia: key('tgp_v1_ nvapi-', /[\w-]{40,}/),
  tavily: key('tvly-', /(?:dev-|prod-)?[A-Za-z\d]{24,}/),
  firecrawl: key('fc-', /[a-f\d]{32,}/),
  jina: key('jina_', /[a-f\d]{16}[\w-]{24,}/),
  langSmithPinecone: key('lsv2_pt_ lsv2_sk_ pcsk_', /\w{32,}/),
  elevenLabs: key('sk_', /[a-f\d]{40,}/),
  bedrock: key('ABSKQmVkcm9ja bedrock-api-key-', /[A-Za-z\d+/=]{40,}/),

  awsKeyId: key('AKIA ASIA ABIA ACCA', /[A-Z\d]{16}(?![A-Za-z\d+])/),
  awsSessionToken: key('IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz', /[A-Za-z\d+/=]{60,}/),
  azureClientSecret: key('Q~', /[\w~.-]{31,34}/, { lead: /[\w~.-]{3}\d/ }),
  azureService: key('JQQJ99', /[A-Za-z\d]{18,}/, { lead: /[A-Za-z\d]{52}/ }),
  azureStorage: key('+ASt +ABa +ACR', /[A-Za-z\d+/]{6}={0,2}/, {
    lead: /(?<=^|[^\w+/]|\\n|%20|\dm)(?:[A-Za-z\d+/]{76}|[A-Za-z\d+/]{42})/,
  }),
  alibaba: key('LTAI', /[A-Za-z\d]{16,}/),
  tencent: key('AKID', /[A-Za-z\d]{32}(?![A-Za-z\d+/])/),
  digitalOcean: key('dop_v1_ doo_v1_ dor_v1_', /[a-f\d]{64,}/),
  cloudflare: key('cfk_ cfut_ cfat_', /[A-Za-z\d]{40,}/),
  heroku: key('HRKU-', /[\w-]{36,}/),
  fly: key('fo1_ fm1a_ fm1r_ fm2_', /[\w+/=-]{40,}/),
  netlify: key('nfp_ nfc_ nfo_ nfu_ nfb_', /[A-Za-z\d]{36,}/),
  vercel: key('vcp_ vck_ vci_ vca_ vcr_', /[A-Za-z\d]{24,}/),
  render: key('rnd_', /[A-Za-z\d]{28,}/),
  databricks: key('dapi', /[a-f\d]{32}(?:-\d)?/),
  supabase: key('sbp_ sb_secret_', /[\w-]{30,}/),
  planetScale: key('pscale_tkn_ pscale_pw_ pscale_oauth_', /[\w-]{32,}/),
  neon: key('napi_', /[a-z\d]{60,}/),
  vault: key('hvs. hvb. hvr.', /[\w-]{24,}/),
  terraform: key('.atlasv1.', /[\w=-]{40,}/, { lead: /[A-Za-z\d]{14}/ }),
  pulumi: key('pul-', /[a-f\d]{40,}/),
  doppler: key('dp.pt. dp.st. dp.ct. dp.sa.', /(?:[\w-]{2,35}\.)?[A-Za-z\d]{40,}/),
  onePassword: key('ops_eyJ', /[\w+/=-]{40,}/),
  tailscale: key('tskey-', /[a-z]{3,8}-[A-Za-z\d-]{20,}/),
  age: key('AGE-SECRET-KEY-1', /[A-Z\d]{50,}/),
  natsSeed: key('SO SA SU SN SC SX', /[A-Z2-7]{56}(?![A-Za-z\d+/])/),

  github: key('ghp_ gho_ ghu_ ghs_ ghr_', /[A-Za-z\d]{30,}/, { anywhere: true }),
  githubInstallation: key('ghs_', /\d{1,12}_ey[\w-]{16,}(?:\.[\w-]+){0,2}/),
  githubFineGrained: key('github_pat_', /\w{30,}/, { anywhere: true }),
  gitlab: key(
    'glpat- gldt- glrt- glrtr- glcbt- glptt- glft- glimt- glagent- gloas- glsoat- glffct- glwt- GR1348941',
    /[\w-]{20,}(?:(?:\.[a-z\d]{2})?\.[a-z\d]{9}\b)?/,
  ),
  atlassian: key('ATATT3 ATCTT3 ATBB', /[\w=-]{28,}/),
  sourcegraphCircleCi: key('sgp_ CCIPAT_ CCIPRJ_', /\w{40,}/),
  buildkiteSonar: key('bkua_ bkct_ sqa_ sqp_ squ_', /[A-Za-z\d]{40,}/),

  npm: key('npm_', /[A-Za-z\d]{36,}/),
  pypi: key('pypi-Ag', /[\w-]{30,}/),
  rubyGems: key('rubygems_', /[a-f\d]{48,}/),
  nuGet: key('oy2', /[a-z\d]{43}(?![A-Za-z\d])/),
  cratesIo: key('cio', /[A-Za-z\d]{32}(?![A-Za-z\d+/])/),
  dockerHub: key('dckr_pat_ dckr_oat_', /[\w-]{24,}/),
  artifactory: key('AKCp cmVmdGtu', /[A-Za-z\d]{56,}/),
  clojars: key('CLOJARS_', /[a-z\d]{60,}/),

  slack: key(
    'xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xoxe.xoxb- xoxe.xoxp- xapp- xwfp-',
    /(?=[A-Za-z-]{0,24}\d)[A-Za-z\d-]{15,}/,
  ),
  slackWebhook: webhook(
    'slack.com/services/ slack.com/workflows/ slack.com/triggers/',
    /[A-Za-z\d/]{24,}/,
  ),
  telegram: key(':A', /[\w-]{31,}/, { lead: /\d{6,12}/ }),
  telegramUrl: webhook('/bot', /\d{5,12}:[\w-]{30,}/),
  // The start of a number in base64.
  discord: key('MD MT Mj Mz ND NT Nj Nz OD OT', /[\w-]{22,26}\.[\w-]{6}\.[\w-]{27,}/),
  discordWebhook: webhook('/api/webhooks/', /\d{15,24}\/[\w-]{30,}/),
  feishuWebhook: webhook('/bot/v2/hook/', /[\w-]{30,}/),
  teamsWebhook: webhook('/IncomingWebhook/', /[\w/-]{32,}/),
  meta: key('EAA', /(?![A-Za-z\d]{0,60}AAAA)[A-Za-z\d]{90,400}(?![A-Za-z\d+/=])/),
  twilioMailgun: key('SK key-', /[a-f\d]{32}(?![A-Za-z\d])/),
  sendGrid: key('SG.', /[\w-]{16,32}\.[\w-]{32,}/),
  mailchimp: key('-us', /\d{1,2}/, { lead: /[a-f\d]{32}/ }),
  brevo: key('xkeysib- xsmtpsib-', /[a-f\d]{64}-[A-Za-z\d]{16,}/),
  resend: key('re_', /[A-Za-z\d]{8}_[A-Za-z\d]{24}(?!\w)/),

  stripe: key('sk_live_ sk_test_ sk_org_ rk_live_ rk_test_', /[A-Za-z\d]{16,}/),
  webhookSigning: key('whsec_', /[A-Za-z\d+/=]{24,}/),
  square: key('sq0atp- sq0csp- sq0csb-', /[\w-]{22,}/),
  squareAccess: key('EAAA', /(?![\w-]{0,56}AAA)[\w-]{60}(?![\w+/=-])/),
  braintree: key('access_token$production$ access_token$sandbox$', /[a-z\d]{16}\$[a-f\d]{32}/),
  shopify: key('shpat_ shpca_ shppa_ shpss_', /[a-fA-F\d]{32,}/),
  razorpay: key('rzp_live_ rzp_test_', /[A-Za-z\d]{14,}/),
  paddle: key('pdl_live_apikey_ pdl_sdbx_apikey_', /\w{40,}/),
  plaid: key('access-sandbox- access-development- access-production-', /[a-f\d-]{36}/),
  flutterwave: key('FLWSECK- FLWSECK_TEST-', /[a-h\d]{32}-X/),

  grafanaSentry: key('glsa_ glc_eyJ sntrys_ sntryu_', /[\w+/=]{32,}/),
  newRelic: key('NRAK- NRII- NRAA-', /[\w-]{27,}/),
  dynatrace: key('dt0c dt0s', /\d\d\.[A-Z\d]{8,24}\.[A-Z\d]{64}/),
  postman: key('PMAK-', /[a-f\d]{24}-[a-f\d]{34}/),
  linearPostHog: key('lin_api_ lin_oauth_ phx_', /[A-Za-z\d]{32,}/),
  notion: key('ntn_ secret_', /[A-Za-z\d]{43,}/),
  figma: key('figd_', /[\w-]{38,}/),
  airtable: key('pat', /[A-Za-z\d]{14}\.[a-f\d]{64}/),
  hubSpot: key('pat-na pat-eu', /\d-[a-f\d-]{36}/),
  dropbox: key('sl.u. sl.', /[\w-]{130,}/),
};
