import { guid, USER } from '../ids.ts';
import { bodyOf, notebookOf, type Page, type PageVersion } from '../model.ts';

/** Stored pages name resources under this root, so that they outlive the port they were served on. */
export const STORED_ORIGIN = 'https://graph.invalid';
export const STORED_RESOURCES = `${STORED_ORIGIN}/v1.0/me/onenote/resources/`;
export const STORED_RESOURCE = /https:\/\/graph\.invalid\/v1\.0\/me\/onenote\/resources\/([^/"]+)\/\$value/g;

export const NO_MARGINS = 'margin-top:0pt;margin-bottom:0pt';
export const NEXT_BLOCK = '\n\t\t\t';

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
export const escapeHtml = (text: string): string =>
  text.replace(/[&<>"'\u00a0]/g, (character) => ESCAPES[character] ?? `&#${character.charCodeAt(0)};`);

export const outline = (content: string, place = 'left:48px;top:115px;width:624px', attributes = ''): string =>
  `<div${attributes} style="position:absolute;${place}">${NEXT_BLOCK}${content}\n\t\t</div>`;

export const defaultOutline = (content: string): string =>
  outline(content, 'left:48px;top:120px;width:624px', ' data-id="_default"');

/** Content typed in OneNote itself: kept as given, in one outline unless it positions itself. */
export function typedBody(html: string): string {
  const body = html.replace(/<p((?: data-[\w-]+="[^"]*")*)>/g, `<p$1 style="${NO_MARGINS}">`);
  const positioned = /^\s*(<!--[^>]*>\s*)*<(div|img|object)\b[^>]*position:\s*absolute/.test(body);
  return positioned || !body ? body : outline(body);
}

/** Gives a generated id to each element that can be a PATCH target and has none. */
export function withIds(page: Page, version: PageVersion = page): string {
  const prefix = guid(`${page.id}/${version.revision}`);
  let count = 10;
  return bodyOf(version).replace(
    /<(div|p|h[1-6]|ul|ol|li|table|img|object|iframe)(?=[\s/>])(?! id=")/g,
    (open, name) => `${open} id="${name}:{${prefix}}{${count++}}"`,
  );
}

export const withoutIds = (body: string): string => body.replace(/(<\w+) id="\w+:\{[\w-]+\}\{\d+\}"/g, '$1');

/** The root of resource URLs. It names the user, and on sites it is one that Graph itself does not serve. */
export function resourceRoot(origin: string, location: string): string {
  const path = location === 'me' ? `users/${USER.email}` : location;
  const owner = path
    .replaceAll('#', '%23')
    .replace(/^users\/(.*)/, "users('$1')")
    .replace(/^sites\//, 'siteCollections/');
  return `${origin}/v1.0/${owner}/onenote/resources/`;
}

export function pageHtml(page: Page, version: PageVersion, origin: string, includeIds: boolean): string {
  const body = includeIds ? withIds(page, version) : withoutIds(bodyOf(version));
  const root = resourceRoot(origin, notebookOf(page).location);
  return `<html lang="en-US">
\t<head>
\t\t<title>${escapeHtml(version.title)}</title>
\t\t<meta http-equiv="Content-Type" content="text/html; charset=utf-8" />
\t\t<meta name="created" content="${new Date(page.created).toISOString().slice(0, 16)}:00.0000000" />
\t</head>
\t<body data-absolute-enabled="true" style="font-family:Calibri;font-size:11pt">
\t\t${body.replaceAll(STORED_RESOURCES, root)}${version.ink ? '\n\t\t<!-- InkNode is not supported -->' : ''}
\t</body>
</html>
`;
}
