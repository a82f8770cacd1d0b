import { Account } from './account.ts';
import type { Clock } from './clock.ts';
import { Builder } from './demo/builder.ts';
import { addHome } from './demo/home.ts';
import { addJournal } from './demo/journal.ts';
import { addLearning } from './demo/learning.ts';
import { addQuickNotes } from './demo/quick-notes.ts';
import { addWork } from './demo/work.ts';
import { backdate } from './model.ts';

/** A small account with something for every tool. Its ids never change, and its dates follow the clock. */
export function demoAccount(clock: Clock): Account {
  const demo = new Builder(new Account(clock));
  for (const add of [addJournal, addWork, addHome, addLearning, addQuickNotes]) add(demo);
  for (const notebook of demo.account.notebooks) backdate(notebook, demo.time(730));
  return demo.account;
}
