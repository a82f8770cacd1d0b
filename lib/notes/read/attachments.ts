import { LRUCache } from 'lru-cache';
import type { Declared, OpenedAttachment, OpenOptions } from '../../attachments/open.ts';
import { compute } from '../../compute/compute.ts';
import { type OpenPage, resourceId } from '../../mirror/session.ts';
import type { Attachment } from '../../page/model/attachments.ts';
import { foldName } from '../../page/model/names.ts';
import { Failure } from '../../platform/errors.ts';
import type { Runtime } from '../../platform/runtime.ts';
import type { Call } from '../call.ts';
import { identify } from './entries.ts';
import { openPage } from './locate.ts';

type Choices = Pick<OpenOptions, 'page' | 'encoding' | 'firstTile'>;

interface OpenedFile {
  /** As the download gave it. */
  type: string;
  size: number;
  opened: OpenedAttachment;
}

const MAX_LISTED = 100;
const MAX_RECENT_CHARACTERS = 12_000_000;

/** Text that the mirror does not keep, for the next cursor: from an unmirrored notebook, or in a chosen encoding. */
const recentTexts = new WeakMap<Runtime, LRUCache<string, OpenedFile>>();

/** The budget is for base64, as sent. */
export const imageBudgetBytes = (call: Call): number =>
  Math.floor(call.runtime.settings.MCP_IMAGE_BUDGET_KB * 750) - 30;

/** By its file name, or else by its reference, however that is spelt. */
function findAttachment(attachments: Attachment[], wanted: string): Attachment {
  if (attachments.length === 0) throw new Failure('not-found', 'This page has no images or attachments.');
  const wantedRef = /\b(image|file)[-_ ]?(\d+)\W*$/i.exec(wanted)?.slice(1).join('-').toLowerCase();
  const named = attachments.filter(({ name }) => name && foldName(name) === foldName(wanted));
  const [match, another] = named.length > 0 ? named : attachments.filter(({ ref }) => ref === wantedRef);
  if (match && !another) return match;

  const cause = another ? 'Several attachments have that name' : 'This page has no such attachment';
  const candidates = (another ? named : attachments).slice(0, MAX_LISTED);
  const choices = candidates.map(({ ref, name }) => (name ? `${ref} (${JSON.stringify(name)})` : ref));
  throw new Failure('invalid', `${cause}. Use one of: ${choices.join(', ')}.`);
}

function declaredAs({ kind, name, type }: Attachment, downloadedType: string): Declared {
  return { name, type: kind === 'file' ? (type ?? downloadedType) : downloadedType };
}

function recentTextsOf({ runtime }: Call): LRUCache<string, OpenedFile> {
  const cache = recentTexts.get(runtime) ?? new LRUCache({ maxSize: MAX_RECENT_CHARACTERS });
  recentTexts.set(runtime, cache);
  return cache;
}

async function openFile(call: Call, page: OpenPage, attachment: Attachment, choices: Choices): Promise<OpenedFile> {
  const { mirror, runtime } = call;
  const isDefault = choices.page === undefined && choices.encoding === undefined;
  const stored = isDefault ? await mirror.storedFileText(page, attachment) : undefined;
  if (stored) return stored;
  const key = JSON.stringify([page.page.id, resourceId(attachment) || attachment.url, choices.page, choices.encoding]);
  const recent = recentTextsOf(call).get(key);
  if (recent) return recent;

  const { bytes, type } = (await mirror.storedFile(page, attachment)) ?? (await mirror.downloadFile(page, attachment));
  const budget = { maxImageBytes: imageBudgetBytes(call), maxTiles: runtime.settings.MCP_IMAGE_BUDGET_TILES };
  const opened = await compute.openAttachment(bytes, declaredAs(attachment, type), { ...choices, ...budget });
  const file = { type, size: bytes.length, opened };
  if (opened.kind !== 'text') return file;

  const isSaved = isDefault && (await mirror.saveFileText(page, attachment, opened, bytes.length));
  if (!isSaved) recentTextsOf(call).set(key, file, { size: opened.text.length + 1000 });
  return file;
}

export async function readAttachment(call: Call, pageId: string, wanted: string, choices: Choices) {
  const page = await openPage(call, pageId);
  const { attachments } = await compute.readPage(page.html);
  const attachment = findAttachment(attachments, wanted);
  const { type, size, opened } = await openFile(call, page, attachment, choices);
  const { id, createdDateTime, webUrl } = identify(call, page);
  const declared = declaredAs(attachment, type);
  const ofPage = { ...page.freshness, pageId: id, createdDateTime, webUrl };
  return { about: { ...ofPage, attachment: attachment.ref, ...declared, size }, opened };
}
