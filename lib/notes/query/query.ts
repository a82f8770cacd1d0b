// What tools can ask of many pages at once. Each answer says what it could not cover.

export { type Choice, choosePages } from './choose.ts';
export { pageChanges } from './page-changes.ts';
export { recentPages } from './recent.ts';
export { searchPages } from './search.ts';
export { listTodos } from './todos.ts';
