import fs from 'node:fs';
import { createRequire } from 'node:module';
import { expect } from '@jest/globals';
import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  type Locator,
  type Page,
} from 'playwright-core';

const AXE = fs.readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const WAIT_MS_MAX = 60_000;

const WIDE = { width: 1440, height: 900 };
export const NARROW = { width: 390, height: 844 };

export const launch = (): Promise<Browser> =>
  chromium.launch({
    executablePath: process.env.TOOLPLANE_CHROMIUM ?? '/usr/bin/chromium',
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });

/** Runs in each page, and lets `poll` reach the timers by which its views refresh. */
function exposePolls() {
  const polls = new Map<unknown, () => void>();
  const [start, stop] = [window.setInterval.bind(window), window.clearInterval.bind(window)];
  Object.assign(window, {
    poll: () => Array.from(polls.values(), (each) => setTimeout(each)),
    setInterval(each: () => void, ms: number) {
      const id = start(each, ms);
      polls.set(id, each);
      return id;
    },
    clearInterval(id: number) {
      polls.delete(id);
      stop(id);
    },
  });
}

/** Saves the wait for a page's next refresh. A view that does not refresh by itself stays as it is. */
export const poll = (page: Page) => page.evaluate('void poll()');

export type Visit = Awaited<ReturnType<typeof visit>>;

/** A browser profile of its own, which notes every request, crash and breach of the page's policy. */
export async function visit(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: WIDE, reducedMotion: 'reduce', ...options });
  context.setDefaultTimeout(WAIT_MS_MAX);
  await context.addInitScript(exposePolls);
  const requests: string[] = [];
  const complaints: string[] = [];
  context.on('request', (request) => requests.push(request.url()));
  context.on('weberror', (error) => complaints.push(error.error().message));
  context.on('console', (message) => {
    const isRefusal = message.text().startsWith('Failed to load resource');
    if (message.type() === 'error' && !isRefusal) complaints.push(message.text());
  });
  const page = await context.newPage();
  await page.goto(url);
  return { context, page, requests, complaints };
}

/** Goes to a view as the back button does, without loading the page again. */
export async function show(page: Page, path: string) {
  await page.evaluate((to) => {
    history.pushState(null, '', to);
    dispatchEvent(new PopStateEvent('popstate'));
  }, path);
}

export const sees = (where: Page | Locator, text: string | RegExp) =>
  where.getByText(text).filter({ visible: true }).first().waitFor();
export const press = (where: Page | Locator, name: string) =>
  where.getByRole('button', { name, exact: true }).click();
export const field = (where: Page | Locator, label: string) =>
  where.getByLabel(label, { exact: true });

/** Presses a button, and then the one of the same name in the question that it asks. */
export async function confirm(page: Page, name: string, note?: string) {
  await press(page, name);
  const question = page.getByRole('dialog', { name, exact: true });
  if (note) await question.getByRole('textbox').fill(note);
  await press(question, name);
  await question.waitFor({ state: 'detached' });
}

/** axe's rules whose result depends on colours, or on what a narrow screen hides or scrolls. */
const RULES_OF_LOOKS = [
  'color-contrast',
  'link-in-text-block',
  'scrollable-region-focusable',
  'button-name',
  'link-name',
  'label',
];

interface Scope {
  rules?: string[];
  /** Leaves out the navigation, which is the same beside every view. */
  contentOnly?: boolean;
}

export async function expectAccessible(page: Page, scope: Scope = {}) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(AXE);
  const faults = await page.evaluate(async ({ rules, contentOnly }) => {
    const { violations } = await (window as any).axe.run(
      contentOnly ? { exclude: ['.frame > aside'] } : document,
      { resultTypes: ['violations'], selectors: false, ...(rules && { runOnly: rules }) },
    );
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    const frames = [document.documentElement, ...document.querySelectorAll('dialog')];
    const overflows = frames.some((it) => it.scrollWidth > it.clientWidth);
    return overflows ? [...found, 'It scrolls sideways.'] : found;
  }, scope);
  expect({ url: page.url(), faults }).toEqual({ url: page.url(), faults: [] });
}

/**
 * Checks what is on screen, dark and narrow and then light and wide, without loading it again. With
 * `TOOLPLANE_SCREENSHOTS` it also checks the other two looks, and saves all four under `name`.
 */
export async function expectGoodLooks(page: Page, name: string, { whole = false } = {}) {
  const { TOOLPLANE_SCREENSHOTS: folder } = process.env;
  const others = folder
    ? ([
        ['light', NARROW],
        ['dark', WIDE],
      ] as const)
    : [];
  for (const [colorScheme, viewport] of [['dark', NARROW], ...others, ['light', WIDE]] as const) {
    await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(viewport)]);
    if (folder)
      await page.screenshot({ path: `${folder}/${viewport.width}-${colorScheme}-${name}.png` });
    const isUsual = colorScheme === 'light' && viewport === WIDE;
    await expectAccessible(page, {
      contentOnly: !whole,
      rules: whole || isUsual ? undefined : RULES_OF_LOOKS,
    });
  }
}
