import { createInterface } from 'node:readline/promises';
import type { Mirror } from '../../lib/mirror/mirror.ts';
import { openNotes } from '../../lib/notes/notes.ts';
import {
  type Plan,
  planTranscribing,
  type Transcribed,
  transcribePages,
} from '../../lib/notes/transcribe/transcribe.ts';
import { Failure } from '../../lib/platform/errors.ts';
import { anthropicSettings } from '../../lib/platform/settings.ts';
import { counted } from '../../lib/platform/text.ts';
import { openAccount, syncedFirst } from '../host/demo.ts';
import { stopRequested } from '../host/host.ts';
import { listed, printable } from '../host/lists.ts';
import { showProgress, showStatus } from '../host/progress.ts';

interface Options {
  path?: string;
  limit?: string;
  model: string;
  yes?: boolean;
  demo?: boolean;
  folder?: string;
  project?: string;
}

/** As shells report an end by Ctrl-C. */
const INTERRUPTED = 130;

const figure = (count: number): string => count.toLocaleString('en');
const withCause = ({ place, cause }: { place: string; cause: string }) => `${place}: ${cause}`;

function parseLimit(limit: string | undefined): number | undefined {
  if (limit === undefined) return undefined;
  if (/^\s*0*[1-9]\d*\s*$/.test(limit)) return Number(limit);
  throw new Failure('invalid', '--limit takes a number of pages, from 1.');
}

function describeBacklog({ unrecognised, recognised, skipped, notCovered }: Plan): string {
  const total = unrecognised + recognised;
  const counts = `: ${unrecognised} that OneNote has not recognised, and ${recognised} that it has, roughly`;
  const lines = [`Handwriting without a current transcript is on ${counted(total, 'page')}${total > 0 ? counts : ''}.`];
  if (notCovered.length > 0) lines.push(listed('Not looked at:', notCovered));
  if (skipped.length > 0) lines.push(listed(`Skipped: ${skipped.length}`, skipped.map(withCause)));
  return lines.join('\n');
}

function describeCost({ pages, duplicates }: Plan, model: string, baseUrl: string): string {
  const sum = (field: 'tiles' | 'tokens') => pages.reduce((total, page) => total + page[field], 0);
  const guessed = pages.filter(({ isGuess }) => isGuess).length;
  const marking = pages.filter(({ showsContent }) => showsContent).length;
  const places = pages.map(({ place }) => place);
  const size = `${counted(sum('tiles'), 'picture')} and about ${figure(sum('tokens'))} input tokens`;
  return [
    listed(`To send, newest first: ${counted(pages.length, 'page')}, as ${size}, plus the answers' tokens.`, places),
    duplicates > 0 && `The same ink is on ${counted(duplicates, 'other page')}, at no further cost.`,
    guessed > 0 && `The size of ${counted(guessed, 'page')} is a guess, as the mirror has no copy yet.`,
    `The pictures go to ${new URL(baseUrl).origin}, for ${model}, and are billed to your ANTHROPIC_API_KEY.`,
    'Where ink marks typed text, a picture or a printout, the pictures show that too, and the page around it.',
    marking > 0 && `That is the case on ${counted(marking, 'page')}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

async function isAgreed(): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new Failure('invalid', 'Nothing was sent, as there is no terminal to ask at. Add --yes to go ahead.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D reject the question.
  const answer = await terminal.question('Send them? [y/N] ').catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

function describeResult({ saved, needless, outdated, failed }: Transcribed, tokens: { input: number; output: number }) {
  return [
    `Transcribed ${counted(saved, 'page')}, for ${figure(tokens.input)} input and ${figure(tokens.output)} output tokens.`,
    needless > 0 && `${counted(needless, 'page')} no longer needed it.`,
    outdated.length > 0 && listed(`Changed meanwhile, so already outdated: ${outdated.length}`, outdated),
    failed.length > 0 && listed(`Not transcribed: ${failed.length}`, failed.map(withCause)),
  ]
    .filter(Boolean)
    .join('\n');
}

async function send(mirror: Mirror, plan: Plan, access: { model: string; apiKey: string; baseUrl: string }) {
  const { Model } = await import('../../lib/notes/transcribe/model.ts');
  let showCount = (_remark = '') => {};
  const model = new Model({ ...access, onBusy: (status) => showCount(`, waiting for the API (${status})`) });
  void stopRequested().then(() => {
    showStatus('');
    if (model.stop())
      console.error('Waiting briefly for the answer under way, which is paid for. Ctrl-C again drops it.');
  });
  const result = await transcribePages(mirror, model, plan.pages, (done, total) => {
    showCount = (remark = '') => showProgress(done, total, `${done} of ${counted(total, 'page')}${remark}`);
    showCount();
  }).finally(() => showStatus(''));

  console.log(describeResult(result, model.tokens));
  if (result.stoppedBy)
    throw new Failure(result.stoppedBy.kind, `${printable(result.stoppedBy.message)} Run this again to go on.`);
  if (model.isStopped) console.log('Stopped. Run this again to go on.');
  if (result.failed.length > 0) process.exitCode = 1;
  if (model.isStopped) process.exitCode = INTERRUPTED;
}

export async function transcribe({
  path,
  limit: givenLimit,
  model: givenModel,
  yes,
  ...account
}: Options): Promise<void> {
  const limit = parseLimit(givenLimit);
  const model = givenModel.trim();
  if (!model) throw new Failure('invalid', "--model takes a model's id.");
  const runtime = await openAccount(account);
  try {
    const { apiKey, baseUrl } = anthropicSettings(runtime.settings);
    showStatus('Reading the notebooks');
    const mirror = await (account.demo ? syncedFirst(openNotes(runtime)) : openNotes(runtime)).mirror();
    const onPage = (done: number, total: number) => showProgress(done, total, 'Measuring the handwriting');
    const plan = await planTranscribing(mirror, { path, limit, model, onPage }).finally(() => showStatus(''));
    console.log(describeBacklog(plan));
    if (plan.pages.length === 0) return console.log('Nothing to send.');

    console.log(describeCost(plan, model, baseUrl));
    if (!apiKey)
      throw new Failure('invalid', 'Nothing was sent. Set ANTHROPIC_API_KEY to a key for the Anthropic API.');
    if (yes || (await isAgreed())) await send(mirror, plan, { model, apiKey, baseUrl });
    else console.log('Nothing was sent.');
  } finally {
    await runtime.close();
  }
}
