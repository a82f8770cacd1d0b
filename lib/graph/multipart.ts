import type { Part } from '../page/model/patch.ts';

interface Body {
  type: string;
  data: string | Buffer;
}

/** A write's text alone, or as the part of this name with the bytes of its pictures and files beside it. */
export async function bodyWithParts(name: string, text: Body & { data: string }, parts: Part[]): Promise<Body> {
  if (parts.length === 0) return text;
  const form = new FormData();
  form.append(name, new Blob([text.data], { type: text.type }));
  for (const part of parts) form.append(part.name, new Blob([new Uint8Array(part.bytes)], { type: part.type }));
  const encoded = new Response(form);
  return { type: encoded.headers.get('content-type') ?? '', data: Buffer.from(await encoded.arrayBuffer()) };
}
