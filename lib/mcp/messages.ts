// What a POST to the MCP endpoint asks for. It is read before the SDK sees it, to count requests and check scopes.

import {
  INVALID_REQUEST,
  isJSONRPCRequest,
  isSpecType,
  type JSONRPCRequest,
  PARSE_ERROR,
  SUPPORTED_PROTOCOL_VERSIONS,
  UnsupportedProtocolVersionError,
} from '@modelcontextprotocol/server';
import type { ErrorRequestHandler, Request, Response } from 'express';
import { isModern, MODERN_VERSION, withoutStrayEnvelope } from './eras.ts';

const MAX_BATCH = 10;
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

/** The list of versions in this error is what lets a client of a later revision fall back. */
function refuseVersion(res: Response, request: JSONRPCRequest, requested: string): undefined {
  const { code, message, data } = new UnsupportedProtocolVersionError({ supported: VERSIONS, requested });
  res.status(400).json({ jsonrpc: '2.0', id: request.id, error: { code, message, data } });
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

  // `initialize` negotiates its own version.
  const version = req.get('mcp-protocol-version');
  if (version && !VERSIONS.includes(version) && first.method !== 'initialize')
    return refuseVersion(res, first, version);
  return requests;
}
