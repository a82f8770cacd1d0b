// Writes the desktop container, with the history that a file on disk has: revisions that build on each other, short
// fragments, and work that was never committed. [MS-ONESTORE] 2.3 to 2.6.
import { guid } from '../../lib/simulator/ids.ts';
import { guidBytes, idStreams, objectsOf, uint } from '../../lib/simulator/section-file/objects.ts';

const NIL = Buffer.concat([Buffer.alloc(8, 0xff), uint(0)]);
const extended = (name, number = 1) => Buffer.concat([guidBytes(name), uint(number)]);
const counted = (text) => Buffer.concat([uint(text.length), Buffer.from(text, 'utf16le')]);

function node(id, fields = [], reference = undefined) {
  const body = Buffer.concat(reference ? [reference, ...fields] : fields);
  return Buffer.concat([uint(id + (4 + body.length) * 2 ** 10 + (reference ? 2 ** 27 : 0) + 2 ** 31), body]);
}

export function desktopHeader() {
  const header = Buffer.alloc(1024);
  guidBytes('7b5c52e4-d88c-4da7-aeb1-5378d02996d3').copy(header);
  guidBytes('109add3f-911b-49f5-a5d0-1791edc8aed8').copy(header, 48);
  header.writeUInt32LE(0x2a, 64);
  return header;
}

/**
 * Each page is its revisions, oldest first: `{ space, role?, context?, encrypted?, uncommitted?, promoted?, empty? }`.
 * Each builds on the one before. An `empty` one declares no objects.
 */
export function writeDesktop(section, pages, { nodesPerFragment = 5 } = {}) {
  const header = desktopHeader();
  const chunks = [header];
  const log = [];
  const storedFiles = [];
  let size = header.length;

  function put(...parts) {
    const chunk = Buffer.concat(parts);
    chunks.push(chunk);
    size += chunk.length;
    return Buffer.concat([uint(size - chunk.length, 8), uint(chunk.length)]);
  }

  function list(nodes, committed = nodes.length) {
    const id = 16 + log.length;
    log.push(Buffer.concat([uint(id), uint(committed), uint(1), uint(0)]));
    let next = NIL;
    for (let at = Math.floor((nodes.length - 1) / nodesPerFragment); at >= 0; at--) {
      const own = nodes.slice(at * nodesPerFragment, (at + 1) * nodesPerFragment);
      const head = Buffer.concat([Buffer.from('c4f4f7f5b17a56a4', 'hex'), uint(id), uint(at)]);
      next = put(head, ...own, ...(next === NIL ? [] : [node(0xff)]), next, Buffer.from('4bba3382c315c28b', 'hex'));
    }
    return next;
  }

  function objectGroup(space) {
    const table = [];
    const compact = (name, number) => {
      if (!table.includes(name)) table.push(name);
      return table.indexOf(name) * 256 + number;
    };
    const objectId = (number) => compact(guid(`${space.guid} ${number >> 7}`), (number & 127) + 1);
    const declarations = objectsOf(space).map(({ source, number, references, spaces, body }) => {
      const declared = [uint(objectId(number)), uint(source.type), uint(1, 1)];
      if (!source.file) {
        const streams = idStreams(
          references.map(objectId),
          spaces.map((target) => compact(target.guid, 1)),
        );
        return node(0xa4, [...declared, uint(1, 1)], put(streams, body));
      }
      const name = guid(`file ${storedFiles.length}`);
      const { bytes, extension } = source.file;
      storedFiles.push(
        node(0x94, [guidBytes(name)], put(Buffer.alloc(16), uint(bytes.length, 8), Buffer.alloc(12), bytes)),
      );
      return node(0x72, [...declared, counted(`<ifndf>{${name.toUpperCase()}}`), counted(extension)]);
    });
    const entries = table.map((name, index) => node(0x24, [uint(index), guidBytes(name)]));
    return list([node(0x22), ...entries, node(0x28), ...declarations]);
  }

  function objectSpace(revisions) {
    const name = revisions[0].space.guid;
    const nodes = [];
    let committed = 0;
    for (const [index, { space, role = 1, context, encrypted, uncommitted, promoted, empty }] of revisions.entries()) {
      const id = extended(name, 100 + index);
      const base = index > 0 ? extended(name, 99 + index) : Buffer.alloc(20);
      const start = [id, base, uint(role), uint(encrypted ? 2 : 0, 2)];
      nodes.push(context ? node(0x1f, [...start, extended(guid('history'))]) : node(0x1e, start));
      if (!empty) nodes.push(node(0xb0, [id], objectGroup(space)));
      const roles = index === 0 ? Object.keys(space.roots) : [];
      nodes.push(...roles.map((root, at) => node(0x5a, [extended(guid(`${name} 0`), at + 2), uint(Number(root))])));
      nodes.push(node(0x1c), ...(promoted ? [node(0x5c, [id, uint(1)])] : []));
      if (!uncommitted) committed = nodes.length;
    }
    return node(0x08, [extended(name)], list([node(0x10, [], list(nodes, committed))]));
  }

  const spaces = [[{ space: section }], ...pages].map(objectSpace);
  const fileStore = storedFiles.length > 0 ? [node(0x90, [], list(storedFiles))] : [];
  list([...spaces, node(0x04, [extended(section.guid)]), ...fileStore]).copy(header, 172);
  // As in OneNote's own, padding follows each log fragment's reference to the next.
  log.reduceRight((next, transaction) => put(transaction, next, uint(0)), NIL).copy(header, 160);
  header.writeUInt32LE(log.length, 96);
  uint(size, 8).copy(header, 196);
  return Buffer.concat(chunks);
}
