export const NO_NEWS = 'HEARTBEAT_OK';
export const NO_REPLY = 'NO_REPLY';

const COURTESIES_MAX = 4;
const ANSWER_CHARACTERS_MAX = 300;
const FILLER = /[\p{P}\s`~<>=|✅✔✓👍🙂😊]|\uFE0F/gu;
/** Whole phrases, since their words could also spell bad news: "nothing is fine". */
const COURTESY = [
  'ok(ay)?|sure( thing)?|of course|certainly|yes|done|checked|understood|noted|acknowledged|got it|hi|hello|cheers|regards',
  '(many )?thanks( a lot)?|thank you( (very|so) much)?|(best|kind) regards|take care',
  'good (morning|afternoon|evening|night)',
  'have a (good|nice|great|lovely|wonderful) (day|evening|night|weekend|one)',
  '((all( systems)?|everything)( is| are| s| looks| seems)?|looks) (well|good|fine|clear|quiet|normal|ok(ay)?)( here)?',
  'nothing (new|(new )?to (report|do|tell|say|add)|(that )?needs (your )?attention)( today| here)?',
  'no (news|updates?|issues|problems|changes)( to report)?( today)?',
  'answer|reply|response|status',
].join('|');
const ONLY_COURTESY = new RegExp(`^(?:(?:${COURTESY}) ){0,${COURTESIES_MAX}}$`);

/** Whether an answer is one of the tokens and says nothing more. In doubt, it is news. */
export function isSilent(answer: string, tokens: string[]): boolean {
  if (answer.length > ANSWER_CHARACTERS_MAX) return false;
  // Markdown escapes the underscore.
  const text = answer.replaceAll('\\_', '_').toLowerCase();
  const rest = text.replace(new RegExp(tokens.join('|'), 'gi'), ' ');
  const words = rest.replace(FILLER, ' ').split(' ').filter(Boolean);
  return rest !== text && ONLY_COURTESY.test(words.map((word) => `${word} `).join(''));
}
