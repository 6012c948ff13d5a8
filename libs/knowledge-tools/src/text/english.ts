const words = (list: string): string[] => list.trim().split(/\s+/);

/** These count only in a query that has no other words. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  words(`
    a about above after again against all also am an and another any anything are as at be because
    been before being below between both but by can could did do does doing done down during each
    either ever for from further had has have having he her here hers herself him himself his how i
    if in into is it its itself just many may me might more most much must my myself neither no nor
    not of off on once only onto or other our ours ourselves out over own same shall she should so
    some something such than that the their theirs them themselves then there these they this those
    through to too toward towards under until up upon us very was we were what when where whether
    which while who whom whose why will with within would you your yours yourself yourselves
  `),
);

/** Words that shape a question more often than they name its subject. They count for less. */
export const QUESTION_WORDS: ReadonlySet<string> = new Set(
  words(`
    according attend attended based besides consider considered currently describe described
    describes discuss discussed express expressed feel feels get go happen happened kind kinds
    likely long mention mentioned mentions often participate participated recent recently regarding
    related said say says share shared sort specific take talk talked tell thing things think times
    told type types use various
  `),
);

/** A stemmer only removes endings, so "When did she buy it?" would miss "I bought it". */
export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  words(`
    become:became begin:began,begun bend:bent bite:bitten blow:blew,blown break:broke,broken
    bring:brought build:built burn:burnt buy:bought catch:caught choose:chose,chosen come:came
    deal:dealt die:died,dies,dying dig:dug draw:drew,drawn dream:dreamt drink:drank,drunk
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
    fly:flew,flown,flies forget:forgot,forgotten forgive:forgave,forgiven freeze:froze,frozen
    get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard
    hide:hid,hidden hold:held keep:kept know:knew,known lead:led learn:learnt leave:left lend:lent
    lose:lost make:made mean:meant meet:met overcome:overcame pay:paid ride:rode,ridden
    ring:rang run:ran say:said see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken
    shoot:shot show:shown sing:sang,sung sink:sank,sunk sit:sat sleep:slept speak:spoke,spoken
    spend:spent stand:stood steal:stole,stolen stick:stuck strike:struck swim:swam,swum
    take:took,taken teach:taught tear:tore,torn tell:told think:thought throw:threw,thrown
    understand:understood wake:woke,woken wear:wore,worn win:won write:wrote,written
    child:children,kid,kids foot:feet knife:knives man:men mouse:mice person:people shelf:shelves
    tooth:teeth wife:wives wolf:wolves woman:women
    mother:mom,moms,mum,mums father:dad,dads grandmother:grandma grandfather:grandpa
    favorite:favourite,favourites,fave,fav color:colour,colours picture:pic,pics
    2:two 3:three 4:four 5:five 6:six 7:seven 8:eight 9:nine 10:ten
  `).flatMap((entry) => {
    const [base = '', forms = ''] = entry.split(':');
    return forms.split(',').map((form) => [form, base] as const);
  }),
);
