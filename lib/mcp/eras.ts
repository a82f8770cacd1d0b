// MCP has two eras. A legacy client (2025 and before) opens with `initialize`. A modern one (2026-07-28) has no
// handshake, and puts an envelope, which names its protocol version, in the `_meta` of every request.
// Real clients mix the two, so each request is judged alone, and by its body.

import { type JSONRPCRequest, PROTOCOL_VERSION_META_KEY } from '@modelcontextprotocol/server';

export const MODERN_VERSION = '2026-07-28';

const LEGACY_ONLY_METHODS = ['initialize', 'ping'];

/** The protocol version in a request's envelope. It is the client's word, so it may be of any type. */
export const envelopeVersion = (request: JSONRPCRequest): unknown => request.params?._meta?.[PROTOCOL_VERSION_META_KEY];

export const isModern = (request: JSONRPCRequest): boolean => envelopeVersion(request) !== undefined;

/** A method that only the legacy era has is served in that era, whatever envelope the client added. */
export function withoutStrayEnvelope(request: JSONRPCRequest): JSONRPCRequest {
  if (!LEGACY_ONLY_METHODS.includes(request.method)) return request;
  const { _meta, ...params } = request.params ?? {};
  return { ...request, params };
}
