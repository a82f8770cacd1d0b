import assert from 'node:assert/strict';
import { after } from 'node:test';
import { bodyWithParts } from '../../lib/graph/multipart.ts';
import { commandsWithParts, documentWithParts, mediaIn } from '../../lib/page/write/parts.ts';
import { MILD_QUIRKS } from '../../lib/simulator/quirks.ts';
import { startSimulator } from '../../lib/simulator/server.ts';

/** Pages in the simulator, read and patched over HTTP. */
export async function openOneNote() {
  const simulator = await startSimulator({ limits: false, quirks: MILD_QUIRKS });
  after(() => simulator.close());
  const { account, graphUrl, accessToken } = simulator;
  const section = account.addSection(account.addNotebook('Notes'), 'Pages');

  async function send(url, method = 'GET', type = 'application/json', body = undefined) {
    const headers = { authorization: `Bearer ${accessToken}`, 'content-type': type };
    const reply = await fetch(url, { method, headers, body });
    if (!reply.ok) assert.fail(`${reply.status} ${await reply.text()} for ${body}`);
    return reply;
  }

  async function download(url) {
    const reply = await send(url);
    return { bytes: Buffer.from(await reply.arrayBuffer()), type: reply.headers.get('content-type') };
  }

  function handle(id) {
    const url = `${graphUrl}/me/onenote/pages/${id}/content`;
    return {
      ink: () => account.page(id).ink,
      html: async () => (await send(`${url}?includeIDs=true`)).text(),
      async apply({ commands }) {
        if (commands.length === 0) return;
        const planned = commands.map(({ content }) => content);
        const uploads = new Map();
        for (const { source } of mediaIn(planned)) uploads.set(source, await download(source));
        const { commands: sent, parts } = commandsWithParts(commands, uploads, '');
        const { type, data } = await bodyWithParts(
          'Commands',
          { type: 'application/json', data: JSON.stringify(sent) },
          parts,
        );
        await send(url, 'PATCH', type, data);
      },
    };
  }

  return {
    download,
    picture: account.addResource(Buffer.from('a picture'), 'image/png'),
    /** A page as if typed in OneNote. */
    typed: (html, ink = undefined) => handle(account.addPage(section, { title: 'Page', html, ink }).id),
    async create(document) {
      const bytes = { bytes: Buffer.from('a picture'), type: 'image/png' };
      const sent = documentWithParts(document, new Map(mediaIn([document]).map(({ source }) => [source, bytes])));
      const { type, data } = await bodyWithParts(
        'Presentation',
        { type: 'text/html', data: sent.document },
        sent.parts,
      );
      const reply = await send(`${graphUrl}/me/onenote/sections/${section.id}/pages`, 'POST', type, data);
      return handle((await reply.json()).id);
    },
  };
}

export const span = (style, text) => `<span style="${style}">${text}</span>`;
export const bold = (text) => span('font-weight:bold', text);
export const code = (text) => `<p style="font-family:Consolas;margin-top:0pt;margin-bottom:0pt">${text}</p>`;
export const outline = (top, html, left = 48) =>
  `<div style="position:absolute;left:${left}px;top:${top}px;width:600px">${html}</div>`;
export const table = (...rows) =>
  `<table style="border:1px solid;border-collapse:collapse">${rows
    .map((cells) => `<tr>${cells.map((cell) => `<td style="border:1px solid">${cell}</td>`).join('')}</tr>`)
    .join('')}</table>`;
