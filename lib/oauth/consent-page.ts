import { hash } from 'node:crypto';
import { escapeUTF8 as escapeHtml } from 'entities/escape';
import { isLoopback } from '../platform/settings.ts';
import type { Client } from './clients.ts';

const STYLE = `
:root { color-scheme: light dark; --page: #f4f2f7; --card: #fff; --text: #1d1a22; --soft: #5c5666; --line: #8d8698;
  --accent: #6b21a8; --on-accent: #fff; --tint: #f6effc; --alarm: #b3261e }
@media (prefers-color-scheme: dark) {
  :root { --page: #141218; --card: #211e27; --text: #ece8f2; --soft: #b3acbf; --line: #746d80;
    --accent: #d0a8ff; --on-accent: #2a0a4a; --tint: #2f263c; --alarm: #ffb4ab }
}
* { box-sizing: border-box }
body { margin: 0; padding: 1rem; min-height: 100dvh; display: grid; place-items: center;
  background: var(--page); color: var(--text); font: 1rem/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
main { width: 100%; max-width: 27rem; padding: 1.5rem; border-radius: 1rem; background: var(--card) }
h1 { margin: 0 0 .75rem; font-size: 1.4rem; line-height: 1.25 }
p { margin: 0 0 .75rem }
small { display: block; color: var(--soft); font-size: .875rem }
fieldset { margin: 1.25rem 0; padding: 0; border: 0 }
legend, label[for] { display: block; margin-bottom: .4rem; padding: 0; font-weight: 600 }
fieldset label { display: flex; gap: .75rem; margin-bottom: .5rem; padding: .75rem; cursor: pointer;
  border: 1px solid var(--line); border-radius: .6rem }
fieldset label:has(:checked) { border-color: var(--accent); background: var(--tint) }
[type=radio] { flex: none; width: 1.2rem; height: 1.2rem; margin: .15rem 0 0; accent-color: var(--accent) }
[type=password], button { width: 100%; margin-bottom: .5rem; padding: .75rem; font: inherit; color: inherit;
  border: 1px solid var(--line); border-radius: .6rem; background: none }
button { font-weight: 600; cursor: pointer }
[value=approve] { margin-top: 1.25rem; border-color: var(--accent); background: var(--accent); color: var(--on-accent) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
[role=alert] { margin-bottom: .4rem; color: var(--alarm); font-weight: 600 }
`;

/** The one thing that the pages' content security policy allows. */
export const STYLE_SOURCE = `'sha256-${hash('sha256', STYLE, 'base64')}'`;

const page = (title: string, body: string) => `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body><main>${body}</main></body>
</html>`;

export const errorPage = (problem: string): string =>
  page('Cannot connect', `<h1>Cannot connect</h1><p>${escapeHtml(problem)}</p><small>Nothing was shared.</small>`);

const choice = (value: string, checked: boolean, label: string, detail: string) =>
  `<label><input type="radio" name="access" value="${value}"${checked ? ' checked' : ''}>
<span>${label}<small>${detail}</small></span></label>`;

interface ConsentView {
  client: Pick<Client, 'name' | 'unverified'>;
  redirect: string;
  asksToWrite: boolean;
  readOnly: boolean;
  /** The signed authorization request. */
  request: string;
  problem?: string;
}

export function consentPage({ client, redirect, asksToWrite, readOnly, request, problem }: ConsentView): string {
  const target = new URL(redirect);
  return page(
    'Connect to your OneNote',
    `<h1>Connect <bdi>${escapeHtml(client.name)}</bdi> to your OneNote?</h1>
<p>Access goes to ${isLoopback(target) ? 'a program on this device, at ' : ''}<strong>${escapeHtml(target.host)}</strong>.</p>
<small>${client.unverified ? 'This app is unverified: it chose its own name. ' : ''}Approve only if you began connecting just now.</small>
<form method="post" action="/consent">
<input type="hidden" name="request" value="${escapeHtml(request)}">
<fieldset>
<legend>It asks to ${asksToWrite ? 'read and change' : 'read'} your notes</legend>
${asksToWrite ? choice('write', !readOnly, 'Read and write', 'Read, add, edit, move and delete pages in every notebook (notes:read, notes:write)') : ''}
${choice('read', readOnly || !asksToWrite, 'Read only', 'Read and search every notebook, and change nothing (notes:read)')}
</fieldset>
<label for="passphrase">Owner passphrase</label>
${problem ? `<p role="alert">${escapeHtml(problem)}</p>` : ''}
<input type="password" id="passphrase" name="passphrase" autocomplete="current-password" required${problem ? ' autofocus' : ''}>
<small>The one from setting up this server, not your Microsoft password.</small>
<button type="submit" name="decision" value="approve">Approve</button>
<button type="submit" name="decision" value="deny" formnovalidate>Deny</button>
</form>`,
  );
}
