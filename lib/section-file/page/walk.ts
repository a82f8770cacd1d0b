import { damaged } from '../store/bytes.ts';
import type { SpaceObject } from '../store/properties.ts';

const MAX_DEPTH = 45;

/** Keeps a walk over a page's objects finite, whatever they refer to. */
export class Walk {
  readonly #seen = new Set<SpaceObject>();
  #depth = 0;

  /** Those of the objects that this walk has not met before. */
  unseen(objects: SpaceObject[]): SpaceObject[] {
    return objects.filter((object) => !this.#seen.has(object) && this.#seen.add(object));
  }

  deeper<T>(visit: () => T): T {
    if (++this.#depth > MAX_DEPTH) throw damaged('content is nested too deeply');
    const result = visit();
    this.#depth--;
    return result;
  }
}
