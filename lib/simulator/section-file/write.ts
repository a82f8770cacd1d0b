// Writes a simulated section as the `.one` file that OneDrive would send for it.
import { Text } from 'domhandler';
import { Property, Type } from '../../section-file/schema.ts';
import type { Account } from '../account.ts';
import { STORED_RESOURCE } from '../html/output.ts';
import { guid } from '../ids.ts';
import { bodyOf, type Page, type Section } from '../model.ts';
import { pageChildren, type ResourceAt } from './content.ts';
import { inkContainers, recognitionTree } from './ink.ts';
import {
  bytes,
  type FileObject,
  type FileSpace,
  fileTime,
  guidBytes,
  many,
  object,
  one,
  text,
  word,
} from './objects.ts';
import { writePackage } from './package.ts';
import { textObject } from './text.ts';

function titleNode(title: string): FileObject {
  const element = object(Type.element, { [Property.content]: many([textObject([new Text(title)])]) });
  const outline = object(Type.outline, { [Property.children]: many([element]) });
  return object(Type.title, { [Property.children]: many([outline]) });
}

export function pageSpace(account: Account, page: Page): FileSpace {
  const resourceAt: ResourceAt = (url) => {
    const [match] = url.matchAll(STORED_RESOURCE);
    return account.state.resources.get(match?.[1] ?? '');
  };
  const children = [...pageChildren(bodyOf(page), resourceAt), ...inkContainers(page.ink ?? '')];
  const node = object(Type.page, {
    [Property.titleNodes]: many([titleNode(page.title)]),
    [Property.children]: many(children),
    [Property.recognition]: page.recognised && one(recognitionTree(page.recognised)),
  });
  const metadata = object(Type.pageMetadata, {
    [Property.linkGuid]: bytes(guidBytes(guid(page.id))),
    [Property.cachedTitle]: text(page.title),
    [Property.level]: word(page.level + 1),
    [Property.created]: fileTime(page.created),
  });
  const manifest = object(Type.pageManifest, { [Property.content]: many([node]) });
  const version = object(Type.versionData, { [Property.modified]: fileTime(page.modified) });
  return { guid: guid(`space of ${page.id}`), roots: { 1: manifest, 2: metadata, 4: version } };
}

export function sectionSpace(seed: string, pages: FileSpace[]): FileSpace {
  const series = pages.map((page) =>
    object(Type.pageSeries, {
      [Property.pageSpaces]: { kind: 11, spaces: [page] },
      [Property.pageSummaries]: page.roots[2] && many([page.roots[2]]),
    }),
  );
  return { guid: guid(`space of ${seed}`), roots: { 1: object(Type.section, { [Property.children]: many(series) }) } };
}

/** The section as it is now, whatever Graph's lag. A locked one gives none of its pages. */
export function writeSection(account: Account, section: Section): Buffer {
  const pages = section.locked ? [] : section.pages.map((page) => pageSpace(account, page));
  return Buffer.concat(writePackage(sectionSpace(section.id, pages), pages, { locked: section.locked }));
}
