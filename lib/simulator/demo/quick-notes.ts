import { writeLines } from '../handwriting.ts';
import { BLUE, type Builder, bullets, p } from './builder.ts';

/** Loose notes that each belong in a section elsewhere. */
export function addQuickNotes(demo: Builder): void {
  const { account } = demo;
  const [firstNotebook] = account.notebooks;
  if (!firstNotebook) throw new Error('Quick Notes goes in the first notebook');
  const loose = account.addSection(firstNotebook, 'Quick Notes');
  demo.page(loose, '', 19, [
    p('Lentil dal, for four'),
    bullets('250 g red lentils', '1 tin of coconut milk', 'Cumin and turmeric'),
    p('Simmer for 25 minutes.'),
  ]);
  demo.page(loose, 'Ferry times', 15, [p('Leaves the pier at 9:15 and 13:40. Dogs travel free.')]);
  demo.page(loose, '', 13, [p('Raise at the next team meeting: nobody covers the phones over lunch.')]);
  const tiles = ['Splashback tiles', 'Sage green, 10 by 10'];
  const ink = () => [writeLines(tiles, { x: 56, y: 130, color: BLUE, seed: 6 })];
  demo.page(loose, '', 8, [], { recognised: tiles, ink });
}
