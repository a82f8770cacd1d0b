import { escapeXml } from '../model/xhtml.ts';

/** Without `data-absolute-enabled` everything goes into one outline, which later appends extend. */
export const pageDocument = (title: string, fragment: string): string =>
  `<!DOCTYPE html>\n<html><head><title>${escapeXml(title)}</title></head><body>${fragment}</body></html>`;
