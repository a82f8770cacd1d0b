// Hands a POST's requests to the SDK, each on a server made for it alone, and sends back what the SDK answers.

import {
  createMcpHandler,
  type JSONRPCRequest,
  PerRequestHTTPServerTransport,
  PROTOCOL_VERSION_META_KEY,
  type Server,
} from '@modelcontextprotocol/server';
import type { Request as HttpRequest, Response as HttpResponse } from 'express';
import { isModern } from './eras.ts';

const asText = (value: unknown) => (typeof value === 'string' ? value : '');

/** A header cannot hold every character. The SDK refuses a value that this changes, as it no longer matches the body. */
const printable = (value: unknown) => asText(value).replace(/[^!-~]/g, '?');

/** The form in which MCP puts a name in a header. */
const inBase64 = (name: unknown) => `=?base64?${Buffer.from(asText(name)).toString('base64')}?=`;

/**
 * The SDK wants headers that repeat the body. A client that mixes the eras sends a legacy version with a modern body,
 * and may leave the other two out. A method or name that contradicts the body is still refused.
 */
function modernHeaders(req: HttpRequest, { method, params }: JSONRPCRequest): Record<string, string> {
  return {
    'content-type': 'application/json',
    'mcp-protocol-version': printable(params?._meta?.[PROTOCOL_VERSION_META_KEY]),
    'mcp-method': req.get('mcp-method') ?? printable(method),
    'mcp-name': req.get('mcp-name') ?? inBase64(params?.name),
  };
}

async function answer(req: HttpRequest, request: JSONRPCRequest, newServer: () => Server): Promise<Response> {
  if (isModern(request)) {
    const post = new Request('http://localhost/mcp', { method: 'POST', headers: modernHeaders(req, request) });
    return createMcpHandler(newServer).fetch(post, { parsedBody: request });
  }
  // The handler would answer a legacy request with an event stream, which clients that only take JSON cannot read.
  const transport = new PerRequestHTTPServerTransport({ classification: { era: 'legacy' } });
  await newServer().connect(transport);
  const response = await transport.handleMessage(request);
  // To a legacy client, the 404 that comes with "method not found" means that its session has ended.
  return response.ok ? response : new Response(response.body, { headers: response.headers });
}

/** A call goes on if its client hangs up, since a write that is cut short has an unknown outcome. */
export async function sendReplies(
  req: HttpRequest,
  res: HttpResponse,
  requests: JSONRPCRequest[],
  newServer: () => Server,
): Promise<void> {
  const responses = await Promise.all(requests.map((request) => answer(req, request, newServer)));
  // No list of ours ever changes, so even a subscription's stream ends at once.
  const bodies = await Promise.all(responses.map((response) => response.text()));
  const [first] = responses;
  res.status(first?.status ?? 200).type(first?.headers.get('content-type') ?? 'json');
  res.send(Array.isArray(req.body) ? `[${bodies.join(',')}]` : bodies[0]);
}
