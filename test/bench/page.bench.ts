import { planEdits } from '../../lib/page/edit/edit.ts';
import { layOut } from '../../lib/page/layout/flow.ts';
import { parsePage } from '../../lib/page/model/parse.ts';
import { readPage } from '../../lib/page/read/read.ts';
import { composeFragment } from '../../lib/page/write/compose.ts';
import { typedPage } from '../../lib/simulator/reference.ts';
import { median, report } from './report.ts';

/** The median CPU time of `work`, in ms. */
function cpu(work, runs = 3) {
  const times = Array.from({ length: runs }, () => {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  });
  return median(times);
}

const pages = Array.from({ length: 1000 }, (_, seed) => typedPage(seed));
const ratios = pages.map(readPage).map(({ markdown, text }) => markdown.length / text.length);
report('The typed page as Markdown, against its visible text', median(ratios), 'times', { atMost: 1.15 });
report('Reading a typed page', cpu(() => pages.forEach(readPage)) / pages.length, 'ms CPU');

const needle = '<p id="p:{0}{1}">needle</p>';
const repeated = (unit, size) => unit.repeat(Math.ceil(size / unit.length));
const long = repeated(typedPage(1), 2e6) + needle;
const { markdown } = readPage(repeated(typedPage(1), 5e5));
const rows = `<table>${'<tr><td>Desk</td><td><span style="font-weight:bold">90</span></td><td>oak</td></tr>'.repeat(2000)}</table>`;
report(
  'Reading a 2 MB page',
  cpu(() => readPage(long)),
  'ms CPU',
);
report(
  'Reading a table of 2,000 rows',
  cpu(() => readPage(rows)),
  'ms CPU',
);
report(
  'Planning an edit of a 2 MB page',
  cpu(() => planEdits(long, [{ oldText: 'needle', newText: 'pin' }])),
  'ms CPU',
);
report(
  `Composing ${Math.round(markdown.length / 1000)} KB of Markdown`,
  cpu(() => composeFragment({ markdown })),
  'ms CPU',
);

const HOSTILE = [
  ['Reading delimiters', '*_`[', (text) => readPage(`<p>${text}</p>`)],
  ['Reading alternating formats', '<b><i>a</i><u>b</u></b>', (html) => readPage(`<p>${html}</p>`)],
  ['Reading U+FFFC and spaces', 'a\ufffc   \u00a0', (text) => readPage(`<p>${text}</p>`)],
  ['Laying out mixed directions', '(א a ', (text) => layOut(parsePage(`<p>${text}</p>`))],
  [
    'Composing unclosed links and emphasis',
    '*a [b]( and some words between them ',
    (text) => composeFragment({ markdown: text }),
  ],
];
for (const [label, unit, work] of HOSTILE) {
  const [small, large] = [4e4, 32e4].map((size) => cpu(() => work(repeated(unit, size))));
  report(`${label}: time for 8 times the input`, large / small, 'times', { atMost: 16 });
}
