import { foldName } from '../../page/model/names.ts';
import type { Settings } from '../../platform/settings.ts';
import type { Catalog, Notebook, Section } from './records.ts';

export type Policy = 'mirrored' | 'frozen' | 'unmirrored';

// The setting is split on commas, so a name that holds one arrives as several entries in a row.
const asList = (entries: string[]) => `,${entries.map(foldName).join(',')},`;
const lists = (entries: string[], notebook: Notebook): boolean =>
  entries.includes(notebook.id) || (entries.length > 0 && asList(entries).includes(asList(notebook.name.split(','))));

/** Which locations and notebooks the settings mirror. */
export class Selection {
  readonly locations: string[];
  readonly #mirrored: string[] | undefined;
  readonly #frozen: string[];
  readonly #policies = new WeakMap<Notebook, Policy>();

  constructor(settings: Settings) {
    this.locations = settings.ONENOTE_LOCATIONS;
    const named = settings.MIRROR_NOTEBOOKS;
    this.#mirrored = named?.length === 1 && /^(all|\*)$/i.test(named.join()) ? undefined : named;
    this.#frozen = settings.MIRROR_FROZEN_NOTEBOOKS;
  }

  ofNotebook(notebook: Notebook | undefined): Policy {
    if (!notebook) return this.#mirrored ? 'unmirrored' : 'mirrored';
    const policy = this.#policies.get(notebook) ?? this.#choose(notebook);
    this.#policies.set(notebook, policy);
    return policy;
  }

  #choose(notebook: Notebook): Policy {
    if (!this.locations.includes(notebook.location)) return 'unmirrored';
    if (lists(this.#frozen, notebook)) return 'frozen';
    return !this.#mirrored || lists(this.#mirrored, notebook) ? 'mirrored' : 'unmirrored';
  }

  ofSection(catalog: Catalog, section: Section): Policy {
    return this.ofNotebook(catalog.notebooks.get(section.notebookId ?? ''));
  }

  /** The entries of both settings that name no notebook. */
  unmatched(catalog: Catalog): string[] {
    const known = new Set(
      [...catalog.notebooks.values()].flatMap((notebook) => [notebook.id, ...notebook.name.split(',')].map(foldName)),
    );
    return [...(this.#mirrored ?? []), ...this.#frozen].filter((entry) => !known.has(foldName(entry)));
  }
}
