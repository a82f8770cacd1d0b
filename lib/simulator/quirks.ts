import { MINUTE } from './clock.ts';

/** The ways in which OneNote differs between accounts, days and reports. docs/simulator.md describes each. */
export interface Quirks {
  workAccount: boolean;
  meNeedsAllScopes: boolean;
  treeNamesNestedGroups: boolean;
  skipIgnored: boolean;
  sectionsListEmpty: boolean;
  placeholderLinks: boolean;
  typedPageReply: 'varies' | 'html' | 'blank-part' | 'empty-ink';
  contentLagMs: number;
  titleLagMs: number;
  patchMovesPageStamp: boolean;
  renameMovesSectionStamp: boolean;
  untouchedIdsSurvive: boolean;
  spanTagsKept: boolean;
  copyNeedsBeta: boolean;
  copyMs: number;
  copies: 'faithful' | 'stall' | 'fail' | 'lose-ink' | 'lose-images' | 'lose-bytes' | 'lose-text';
  throttleMs: number;
}

/** The nastier of each pair of behaviours, short of those that no client could work under. */
export const DEFAULT_QUIRKS: Readonly<Quirks> = {
  workAccount: false,
  meNeedsAllScopes: false,
  treeNamesNestedGroups: false,
  skipIgnored: false,
  sectionsListEmpty: false,
  placeholderLinks: false,
  typedPageReply: 'varies',
  contentLagMs: 3700,
  titleLagMs: 3700,
  patchMovesPageStamp: false,
  renameMovesSectionStamp: false,
  untouchedIdsSurvive: false,
  spanTagsKept: false,
  copyNeedsBeta: true,
  copyMs: 1500,
  copies: 'faithful',
  throttleMs: 5 * MINUTE,
};

/** OneNote on its best day: nothing lags, and every stamp moves. */
export const MILD_QUIRKS: Readonly<Partial<Quirks>> = {
  treeNamesNestedGroups: true,
  contentLagMs: 0,
  titleLagMs: 0,
  patchMovesPageStamp: true,
  renameMovesSectionStamp: true,
  untouchedIdsSurvive: true,
  copyNeedsBeta: false,
  copyMs: 0,
};
