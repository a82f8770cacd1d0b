// What a POST to the MCP endpoint asks for. It is read before the SDK sees it, to count requests and check scopes.

import {
  classifyInboundRequest,
  INVALID_REQUEST,
  isJSONRPCRequest,
  isSpecType,
  type JSONRPCRequest,
  PARSE_ERROR,
  SUPPORTED_PROTOCOL_VERSIONS,
  UnsupportedProtocolVersionError,
} from '@modelcontextprotocol/server';
import type { ErrorRequestHandler, Request, Response } from 'express';
import { envelopeVersion, isModern, MODERN_VERSION, withoutStrayEnvelope } from './eras.ts';

const MAX_BATCH = 10;
const HEADER_MISMATCH = -32020;
const VERSIONS = [MODERN_VERSION, ...SUPPORTED_PROTOCOL_VERSIONS];

export const malformedJson: ErrorRequestHandler = (error: unknown, _req, res, next) => {
  if (!(error instanceof SyntaxError)) return next(error);
  res
    .status(400)
    .json({ jsonrpc: '2.0', id: null, error: { code: PARSE_ERROR, message: 'The body is not valid JSON.' } });
};

function refuse(res: Response, status: number, message: string): undefined {
  res.status(status).json({ jsonrpc: '2.0', id: null, error: { code: INVALID_REQUEST, message } });
}

interface RpcError {
  code: number;
  message: string;
  data?: unknown;
}

/** The list of versions in this error is what lets a client of a later revision fall back. */
const unsupported = (requested: string): RpcError =>
  new UnsupportedProtocolVersionError({ supported: VERSIONS, requested });

/** A name that is not plain ASCII comes in base64. */
function nameInHeader(req: Request): string | undefined {
  const value = req.get('mcp-name');
  const encoded = value?.match(/^=\?base64\?(.*)\?=$/)?.[1];
  return encoded === undefined ? value : Buffer.from(encoded, 'base64').toString();
}

/**
 * A modern request repeats its version, method and name in headers. A client that mixes the eras sends another era's
 * version, and may leave the other two out. Only a method or a name that contradicts the body is refused.
 */
function protocolError(req: Request, request: JSONRPCRequest): RpcError | undefined {
  // `initialize` negotiates its own version.
  const headerVersion = req.get('mcp-protocol-version');
  if (headerVersion && !VERSIONS.includes(headerVersion) && request.method !== 'initialize')
    return unsupported(headerVersion);
  if (!isModern(request)) return undefined;

  const verdict = classifyInboundRequest({ httpMethod: 'POST', mcpMethodHeader: req.get('mcp-method'), body: request });
  if (verdict.kind === 'reject') return verdict;
  const version = String(envelopeVersion(request));
  if (version !== MODERN_VERSION) return unsupported(version);
  const name = nameInHeader(req);
  if (name !== undefined && request.params?.name !== undefined && name !== request.params.name) {
    return { code: HEADER_MISMATCH, message: 'The Mcp-Name header does not match the body.' };
  }
  return undefined;
}

/** The requests in a POST, or `undefined` once it has been answered. With no session, other messages change nothing. */
export function takeRequests(req: Request, res: Response): JSONRPCRequest[] | undefined {
  if (!req.accepts('json')) return refuse(res, 406, 'Accept must allow application/json.');
  if (req.is('json') === false) return refuse(res, 415, 'Content-Type must be application/json.');

  const messages: unknown[] = [req.body].flat();
  if (messages.length > MAX_BATCH) return refuse(res, 400, `A batch holds at most ${MAX_BATCH} messages.`);
  const isJsonRpc = messages.length > 0 && messages.every(isSpecType.JSONRPCMessage);
  if (!isJsonRpc) return refuse(res, 400, 'The body is not a JSON-RPC message.');

  const requests = messages.filter(isJSONRPCRequest).map(withoutStrayEnvelope);
  const [first] = requests;
  if (!first) return void res.status(202).end();
  if (Array.isArray(req.body) && requests.some(isModern)) {
    return refuse(res, 400, `MCP ${MODERN_VERSION} has no batches. Send one request at a time.`);
  }

  const error = protocolError(req, first);
  if (!error) return requests;
  const { code, message, data } = error;
  res.status(400).json({ jsonrpc: '2.0', id: first.id, error: { code, message, data } });
  return undefined;
}
