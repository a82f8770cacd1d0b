import { Failure } from '../platform/errors.ts';

export const MAX_ATTACHMENT_BYTES = 50 * 2 ** 20;

export type OpenedAttachment =
  /** `frames` counts the pages of a TIFF or the frames of an animation, of which the first is shown. */
  | { kind: 'image'; bytes: Buffer; mimeType: string; width: number; height: number; frames?: number }
  | { kind: 'text'; text: string; pages?: number }
  | { kind: 'other'; reason?: string };

/** Turns a downloaded file into something a model can read. Its bytes decide what it is, not its name or type. */
export async function openAttachment(
  bytes: Buffer,
  declared: { name?: string; type?: string },
  options: { maxImageBytes: number },
): Promise<OpenedAttachment> {
  if (bytes.length > MAX_ATTACHMENT_BYTES) {
    const limit = MAX_ATTACHMENT_BYTES / 2 ** 20;
    throw new Failure('too-large', `This file is over the limit of ${limit} MB. Open it in OneNote instead.`);
  }
  if (bytes.length === 0) return { kind: 'other', reason: 'The file is empty.' };

  const { isRaster, sniff } = await import('../page/paint/sniff.ts');
  const type = await sniff(bytes);
  // Signatures are short enough to match text ("GIF ideas", "BMI"), but every real image holds a zero byte.
  if (isRaster(type) && bytes.includes(0)) return (await import('./image.ts')).openImage(bytes, options.maxImageBytes);
  if (type === 'application/pdf') return (await import('./pdf.ts')).openPdf(bytes);

  const text = (await import('./text.ts')).readText(bytes);
  if (text !== undefined) return { kind: 'text', text };
  if (type) return { kind: 'other', reason: `Its content is ${type}, which cannot be shown.` };
  const promised = isRaster(declared.type) || declared.type === 'application/pdf';
  return promised ? { kind: 'other', reason: `The file is damaged: it is not ${declared.type}.` } : { kind: 'other' };
}
