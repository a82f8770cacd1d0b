import { writeLines } from '../handwriting.ts';
import { BLANK, BLUE, type Builder, bold, bullets, done, heading, p, RED, todo } from './builder.ts';
import { diaryLines } from './diary.ts';

export function addJournal(demo: Builder): void {
  const { account } = demo;
  const journal = account.addNotebook('Journal');

  const daily = account.addSection(journal, 'Daily');
  const day = (daysAgo: number, blocks: string[]) => demo.page(daily, demo.date(daysAgo), daysAgo, blocks);
  day(9, [p('Cleared the shed and found the missing bicycle pump. Soup for dinner, and an early night.')]);
  day(3, [
    p('Ran 5 km along the canal before work, in 28 minutes. A heron stood on the lock gate and did not move.'),
    p('Try writing the hardest email of the day first.', 'idea'),
  ]);
  day(1, [
    p(`The kitchen fitter came to measure. The wall behind the sink is ${bold('4 cm out of square')}.`),
    done('Return the library books'),
    p('Ring the dentist about the check-up', 'call-back'),
  ]);
  day(0, [
    heading('Plan'),
    done('Water the tomatoes'),
    todo('Book the train tickets'),
    todo('Renew the passport'),
    BLANK,
    heading('Notes'),
    bullets('Slept well, and woke before the alarm.', 'Keep the afternoon free for the launch plan.'),
  ]);

  const handwritten = account.addSection(journal, 'Handwritten');
  demo.page(handwritten, 'Coast walk diary', 45, [], {
    ink: () => [writeLines(diaryLines(), { x: 48, y: 120, size: 34, color: '#1b2a4a', width: 2.4, sampling: 6 })],
  });
  const shopping = ['Oat milk, 2 cartons', 'Rye flour 1.5 kg', 'Lemons and ginger', 'Light bulb for the hall'];
  demo.page(handwritten, 'Shopping list', 2, [], {
    recognised: [...shopping, 'Market closes at 1!'],
    ink: () => [
      writeLines(shopping, { x: 60, y: 130, color: BLUE }),
      writeLines(['Market closes at 1!'], { x: 60, y: 290, color: RED, seed: 2 }),
    ],
  });
  const garden = ['Beans along the south fence', 'Move the rhubarb into the shade', 'A rain barrel by the shed?'];
  demo.page(handwritten, 'Garden ideas', 12, [p('Jotted down outside, on the first dry morning.')], {
    recognised: garden,
    ink: () => [writeLines(garden, { x: 52, y: 180, color: '#1d7a3c', seed: 3 })],
  });

  const locked = account.addSection(journal, 'Private', { locked: true });
  demo.page(locked, 'Birthday surprises', 20, [p('The tickets are hidden in the atlas.')]);
}
