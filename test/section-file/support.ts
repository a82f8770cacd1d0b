import { bytesOf, openSection } from '../../lib/section-file/section-file.ts';
import { Account } from '../../lib/simulator/account.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { writeSection } from '../../lib/simulator/section-file/write.ts';

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

export const pagesOf = (file) => [...openSection(bytesOf(file)).pages()];

/** A section with one of everything. */
export function sample() {
  const account = new Account({ now: () => Date.UTC(2026, 2, 4, 5, 6, 7) });
  const section = account.addSection(account.addNotebook('Study'), 'Biology');
  const picture = account.addResource(PNG, 'image/png');
  const attachment = account.addResource(Buffer.from('leaf,count\noak,3\n'), 'text/csv');
  const typed = account.addPage(section, {
    title: 'Cells & <membranes> 細胞',
    html: `<h1>Osmosis</h1>
      <p>Water <span style="font-weight:bold">moves</span> to H<sub>2</sub>O's <a href="https://example.com/?a=1&amp;b=2">other side</a>.</p>
      <p data-tag="to-do">Revise</p><p data-tag="to-do:completed, important">Read 第三章</p>
      <ol start="3"><li><p>Soak</p><ul><li>in brine</li></ul></li><li>Weigh</li></ol>
      <table style="border:1px solid"><tr><td>Hour</td><td>Grams</td></tr><tr><td>1</td><td>12</td></tr></table>
      <img alt="Vacuole diagram" width="40" height="30" src="${picture}" />
      <object data-attachment="leaves.csv" type="text/csv" data="${attachment}" />`,
  });
  const handwritten = account.addPage(section, {
    title: 'Lecture',
    level: 1,
    ink: toInkml(writeLines(['Midterm exam'], { x: 60, y: 130, color: '#1f4fbf', sampling: 8 })),
    recognised: [[['Midterm', 'Modern'], ['exam']]],
  });
  return { account, section, typed, handwritten, file: writeSection(account, section) };
}
