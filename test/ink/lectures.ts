// Real handwriting from the corpus, which is not part of the project.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bytesOf, openSection } from '../../lib/section-file/section-file.ts';

const file = join(import.meta.dirname, '../../../shared/corpus/notebooks/Lectures/Algebra.one');

/** Each page's InkML, or none where the corpus is absent. */
export function lecturePages() {
  if (!existsSync(file)) return [];
  const section = openSection(bytesOf(readFileSync(file)));
  return [...section.pages()].flatMap((page) => page.content().ink() ?? []);
}

/** The share of a model's image limit that tiles use, on average. */
export function fillOf(tiles) {
  const tokens = tiles.map(({ width, height }) => Math.ceil(width / 28) * Math.ceil(height / 28));
  return tokens.reduce((sum, each) => sum + each) / (1568 * tiles.length);
}
