import { InMemoryTransport, type JSONRPCMessage, type JSONRPCRequest, type Server } from '@modelcontextprotocol/server';
import { serveStdio as serveConnection } from '@modelcontextprotocol/server/stdio';

/**
 * What the SDK sends in answer to one request, for HTTP and stdio alike. That is a single reply, except that a
 * subscription is first acknowledged. No list of ours ever changes, so it then ends at once.
 *
 * The SDK holds a connection to the era that it opened in, so each request gets a connection of its own. Its HTTP
 * handler would do the same, but through the fetch API's classes, whose loading adds an eighth to a cold start.
 */
export async function answer(request: JSONRPCRequest, newServer: () => Server): Promise<JSONRPCMessage[]> {
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  const connection = serveConnection(newServer, { transport: serverEnd });
  const messages: JSONRPCMessage[] = [];
  const answered = Promise.withResolvers<void>();
  clientEnd.onmessage = (message) => {
    messages.push(message);
    answered.resolve();
  };
  await clientEnd.send(request);
  await answered.promise;
  await connection.close();
  return messages;
}
