import type { SearchLocale } from './search.types.ts';

const listOf = (words: string): string[] => words.trim().split(/\s+/);

// Brave answers 422 to any value outside these three lists.
const BRAVE_COUNTRIES = listOf(`
  ALL AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA
  SE TR TW US ZA`);
const BRAVE_LANGUAGES = listOf(`
  ar bg bn ca cs da de en en-gb es et eu fi fr gl gu he hi hr hu is it jp kn ko lt lv ml mr ms nb
  nl pa pl pt-br pt-pt ro ru sk sl sr sv ta te th tr uk vi zh-hans zh-hant`);
const BRAVE_INTERFACES = listOf(`
  da-DK de-AT de-CH de-DE en-AU en-CA en-GB en-ID en-IN en-MY en-NZ en-PH en-US en-ZA es-AR es-CL
  es-ES es-MX es-US fi-FI fr-BE fr-CA fr-CH fr-FR it-IT ja-JP ko-KR nl-BE nl-NL no-NO pl-PL pt-BR
  ru-RU sv-SE tr-TR zh-CN zh-HK zh-TW`);
/** The countries that choose a form of a language. Elsewhere Chinese means the simplified script. */
const VARIANTS = new Map([
  ['en', ['GB']],
  ['pt', ['BR', 'PT']],
  ['zh', ['HK', 'TW']],
]);
const BRAVE_SPELLINGS = new Map([
  ['ja', 'jp'],
  ['no', 'nb'],
  ['nn', 'nb'],
  ['pt', 'pt-pt'],
]);

/** The pairs of country and language that DuckDuckGo offers, the usual one first. */
const DUCKDUCKGO_REGIONS = listOf(`
  ar-es at-de au-en be-nl be-fr bg-bg br-pt ca-en ca-fr ch-de ch-fr cl-es cn-zh co-es cz-cs de-de
  dk-da ee-et es-es es-ca fi-fi fr-fr gb-en gr-el hk-zh hr-hr hu-hu id-en ie-en il-en in-en it-it
  jp-ja kr-ko lt-lt lv-lv mx-es my-en nl-nl no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro ru-ru
  sa-ar se-sv sg-en si-sl sk-sk th-en tr-tr tw-zh ua-uk us-en us-es vn-en za-en`);
const DUCKDUCKGO_SPELLINGS = new Map([
  ['gb-en', 'uk-en'],
  ['hk-zh', 'hk-tzh'],
  ['jp-ja', 'jp-jp'],
  ['kr-ko', 'kr-kr'],
  ['sa-ar', 'xa-ar'],
  ['si-sl', 'sl-sl'],
  ['tw-zh', 'tw-tzh'],
]);

/** Reads `ja`, `pt_BR` or `zh-Hant`, and Brave's own `jp`. */
function localeOf(tag = '', region?: string): Intl.Locale | undefined {
  try {
    const locale = new Intl.Locale(tag.trim().replace('_', '-').replace(/^jp\b/i, 'ja'));
    return new Intl.Locale(locale, { region: locale.region ?? region }).maximize();
  } catch {
    return undefined;
  }
}

const countryOf = (code = ''): string => code.trim().toUpperCase().replace(/^UK$/, 'GB');

export function braveLocale(asked: SearchLocale): SearchLocale {
  const country = BRAVE_COUNTRIES.find((known) => known === countryOf(asked.country));
  const home =
    country && VARIANTS.get(asked.search_lang?.trim().toLowerCase() ?? '')?.includes(country)
      ? country
      : undefined;
  const { language = '', script, region } = localeOf(asked.search_lang, home) ?? {};
  const spellings = [
    `${language}-${script}`,
    `${language}-${region}`,
    BRAVE_SPELLINGS.get(language) ?? language,
  ];
  const shown = localeOf(asked.ui_lang);
  return {
    country,
    search_lang: spellings
      .map((each) => each.toLowerCase())
      .find((each) => BRAVE_LANGUAGES.includes(each)),
    ui_lang: BRAVE_INTERFACES.find((known) => known === `${shown?.language}-${shown?.region}`),
  };
}

export function duckDuckGoRegion(asked: SearchLocale): { region: string; used: SearchLocale } {
  const locale = localeOf(asked.search_lang);
  const country = countryOf(asked.country || locale?.region).toLowerCase();
  const regions = DUCKDUCKGO_REGIONS.filter((known) => known.startsWith(`${country}-`));
  const exact = regions.find((known) => known === `${country}-${locale?.language}`);
  const chosen = exact ?? (asked.country ? regions[0] : undefined);
  return {
    region: chosen ? (DUCKDUCKGO_SPELLINGS.get(chosen) ?? chosen) : 'wt-wt',
    used: { country: country === 'all' ? country : chosen, search_lang: exact },
  };
}
