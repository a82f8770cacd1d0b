// A stand-in for Anthropic's Messages API, on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const KEY = 'key-for-the-stand-in';
const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function statusFor(request, body, images) {
  if (request.method !== 'POST' || request.url !== '/v1/messages') return 404;
  if (request.headers['x-api-key'] !== KEY && request.headers.authorization !== `Bearer ${KEY}`) return 401;
  const isWellFormed = request.headers['anthropic-version'] && body.model && body.max_tokens && images.length <= 100;
  return isWellFormed ? 200 : 400;
}

/** Each request takes the next entry of `script`: `status`, `headers`, `stop`, `text`, `drop` or `before`. */
export async function messagesApi(t) {
  const requests = [];
  const script = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const images = body.messages[0].content
      .filter(({ type }) => type === 'image')
      .map(({ source }) => Buffer.from(source.data, 'base64'));
    const number = requests.push({ body, images, headers: request.headers, at: performance.now() });
    const {
      status = statusFor(request, body, images),
      headers,
      stop = 'end_turn',
      text = `answer ${number}`,
      drop,
      before,
    } = script.shift() ?? {};
    await before?.();
    if (drop === 'before') return response.destroy();
    const content = [
      { type: 'thinking', thinking: 'Let me look.', signature: 's' },
      { type: 'text', text },
    ];
    const usage = { input_tokens: 1000, output_tokens: 10 };
    const message = {
      id: `msg_${number}`,
      type: 'message',
      role: 'assistant',
      model: body.model,
      content,
      stop_reason: stop,
      stop_sequence: null,
      usage,
    };
    const error = { type: 'error', error: { type: ERROR_TYPES[status], message: 'No.' } };
    const reply = JSON.stringify(status === 200 ? message : error);
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    if (drop === 'midway') response.write(reply.slice(0, 50), () => response.destroy());
    else response.end(reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { requests, script, url: `http://127.0.0.1:${server.address().port}` };
}
