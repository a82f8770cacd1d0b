// Puts the SDK's answers into an HTTP response.

import {
  isJSONRPCErrorResponse,
  type JSONRPCMessage,
  type JSONRPCRequest,
  METHOD_NOT_FOUND,
  type Server,
} from '@modelcontextprotocol/server';
import type { Request, Response } from 'express';
import { answer } from './answer.ts';
import { isModern } from './eras.ts';

const isMethodNotFound = (message: JSONRPCMessage) =>
  isJSONRPCErrorResponse(message) && message.error.code === METHOD_NOT_FOUND;

const asEvent = (message: JSONRPCMessage) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

/** A call goes on if its client hangs up, since a write that is cut short has an unknown outcome. */
export async function sendReplies(
  req: Request,
  res: Response,
  requests: JSONRPCRequest[],
  newServer: () => Server,
): Promise<void> {
  const answers = await Promise.all(requests.map((request) => answer(request, newServer)));
  const messages = answers.flat();
  // A legacy client would take a 404 to mean that its session has ended.
  if (requests.some(isModern) && messages.some(isMethodNotFound)) res.status(404);

  if (Array.isArray(req.body)) res.json(messages);
  else if (messages.length === 1) res.json(messages[0]);
  else res.type('text/event-stream').send(messages.map(asEvent).join(''));
}
