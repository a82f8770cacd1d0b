import { z } from 'zod';
import type { Endpoints } from '../../graph/types.ts';
import { addToGroup, type NamedChange, noChange } from '../../mirror/changes.ts';
import { notebookOf } from '../../mirror/session.ts';
import { foldName } from '../../page/model/names.ts';
import type { Container } from '../../page/model/source.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { listChildren, listNotebooks } from '../read/structure.ts';
import { withClaim } from './claim.ts';
import { withGraphAt } from './graph.ts';
import { runWrite } from './pipeline.ts';

const RULES = {
  notebook: { length: 128, forbidden: `?*\\/:<>|'"` },
  section: { length: 50, forbidden: `?*\\/:<>|'"&#%~` },
};

function checkedName(written: string, kind: keyof typeof RULES): string {
  const name = written.normalize().trim();
  const { length, forbidden } = RULES[kind];
  const bad = [...new Set(name)].filter((character) => forbidden.includes(character) || /\p{Cc}/u.test(character));
  if (bad.length > 0) {
    throw new Failure(
      'invalid',
      `The name has ${bad.map((each) => JSON.stringify(each)).join(', ')}. OneNote allows none of these characters in it: ${[...forbidden].join(' ')}`,
    );
  }
  if (name.length === 0 || name.length > length)
    throw new Failure('invalid', `The name must be 1 to ${length} characters long.`);
  return name;
}

interface Entry {
  id: string;
  displayName: string;
}

type Created = { id: string; name: string; webUrl?: string };

interface Addition {
  name: string;
  location: string;
  parentId: string;
  /** What was there a moment ago, and how to see what is there now. */
  siblings: Entry[];
  list(endpoints: Endpoints): Promise<Created[]>;
  create(endpoints: Endpoints): Promise<Created>;
  change?: NamedChange;
}

async function add(call: Call, addition: Addition) {
  const { name, parentId, siblings, change = noChange() } = addition;
  const isNamed = (other: string) => foldName(other) === foldName(name);
  const landed = ({ id, webUrl }: Created) => ({ result: { created: true, id, displayName: name, webUrl }, change });
  return runWrite(call, {
    identity: ['add', parentId, name],
    target: {},
    evidenceSchema: z.null(),
    isIdempotent: true,

    async prepare() {
      const taken = siblings.find((sibling) => isNamed(sibling.displayName));
      if (!taken) return { evidence: null, send: () => withGraphAt(call, addition, addition.create).then(landed) };
      throw new Failure(
        'conflict',
        `${JSON.stringify(taken.displayName)} already exists there, with id ${taken.id}. Use it, or choose another name.`,
      );
    },

    async look() {
      const present = await withGraphAt(call, addition, addition.list);
      const created = present.find((sibling) => isNamed(sibling.name));
      return created ? landed(created) : 'absent';
    },
  });
}

export async function createNotebook(call: Call, written: string) {
  const name = checkedName(written, 'notebook');
  const locations = call.runtime.settings.ONENOTE_LOCATIONS;
  const location = locations.includes('me') ? 'me' : (locations[0] ?? 'me');
  const siblings = (await listNotebooks(call)).notebooks.filter((notebook) => (notebook.location ?? 'me') === location);
  return add(call, {
    name,
    location,
    parentId: location,
    siblings,
    list: (at) => at.notebooks(),
    create: (at) => at.createNotebook(name),
  });
}

export async function createSection(call: Call, parent: Container, written: string, kind: 'section' | 'sectionGroup') {
  const name = checkedName(written, 'section');
  const { children, location } = await listChildren(call, parent);
  const notebookId = notebookOf(call.mirror.catalog, parent)?.id ?? '';
  // The tree request may not show what is added to a group.
  const change = parent.type === 'notebook' ? undefined : addToGroup(notebookId);
  const created = await add(call, {
    name,
    location,
    parentId: parent.id,
    siblings: children.filter((child) => child.type === kind),
    list: async (at) => (await at.children(parent))[kind === 'section' ? 'sections' : 'groups'],
    create: (at) => at.createChild(parent, kind, name),
    change,
  });
  return { ...created, type: kind };
}

/** The id of the notebook's section with this name, which is made if there is none. */
export function ensureSection(call: Call, notebookId: string, name: string): Promise<string> {
  const notebook = { type: 'notebook', id: notebookId } as const;
  const isNamed = (other: string) => foldName(other) === foldName(name);
  return withClaim(call, notebookId, async () => {
    const { children, location } = await listChildren(call, notebook, { fresh: true });
    const known = children.find((child) => child.type === 'section' && isNamed(child.displayName));
    if (known) return known.id;
    try {
      return (await createSection(call, notebook, name, 'section')).id;
    } catch (error) {
      if (!isFailure(error, 'conflict')) throw error;
      // The tree was out of date, or could not be read.
      const { sections } = await withGraphAt(call, { location }, (endpoints) => endpoints.children(notebook));
      const present = sections.find((section) => isNamed(section.name));
      if (!present) throw error;
      return present.id;
    }
  });
}
