import { flashcards } from './flashcards.ts';
import type { Prompt } from './prompt.ts';
import { startToday } from './start-today.ts';
import { tidyQuickNotes } from './tidy-quick-notes.ts';
import { typeUpHandwriting } from './type-up-handwriting.ts';
import { weeklyReview } from './weekly-review.ts';

export { promptText } from './prompt.ts';

export const PROMPTS: Prompt[] = [weeklyReview, startToday, typeUpHandwriting, flashcards, tidyQuickNotes];
