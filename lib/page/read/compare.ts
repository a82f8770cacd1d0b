import { digest } from '../../platform/hash.ts';
import { readPage } from './read.ts';

/**
 * Equal for a faithful copy, whose ids and resource URLs are new. The Markdown holds the text, formatting, tags, links
 * and the place of each image and file; the bytes of those are not compared.
 */
export function contentFingerprint(html: string): string {
  const { markdown, attachments } = readPage(html);
  return digest(JSON.stringify([markdown, attachments.map(({ type, fullType }) => fullType ?? type)]));
}
