import type { RecognisedWords } from '../../page/model/source.ts';
import { Property, Type } from '../schema.ts';
import type { Properties, SpaceObject } from '../store/properties.ts';
import { Walk } from './walk.ts';

function candidatesOf(word: SpaceObject): string[] {
  const candidates = word.properties.text(Property.candidates)?.split('\0') ?? [];
  return candidates.filter((candidate) => candidate.trim());
}

/** Recognition is a tree of blocks, lines and words. A line is whatever holds words. */
export function recognisedWords(page: Properties): RecognisedWords | undefined {
  const walk = new Walk();
  const lines: RecognisedWords = [];
  const visit = (objects: SpaceObject[]): void => {
    const line: string[][] = [];
    for (const object of walk.unseen(objects)) {
      if (object.type === Type.recognisedWord) line.push(candidatesOf(object));
      else walk.deeper(() => visit(object.properties.objects(Property.recognisedParts)));
    }
    const words = line.filter((candidates) => candidates.length > 0);
    if (words.length > 0) lines.push(words);
  };
  visit(page.objects(Property.recognition));
  return lines.length > 0 ? lines : undefined;
}
