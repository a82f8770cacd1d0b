import { MINUTE, SECOND } from './clock.ts';

/** The ways in which OneNote differs between accounts, days and reports. docs/simulator.md describes each. */
export interface Quirks {
  workAccount: boolean;
  meNeedsAllScopes: boolean;
  commonRefusesRefresh: boolean;
  treeNamesNestedGroups: boolean;
  skipIgnored: boolean;
  sectionsListEmpty: boolean;
  placeholderLinks: boolean;
  typedPageReply: 'varies' | 'html' | 'blank-part' | 'empty-ink';
  contentLagMs: number;
  appLagMs: number;
  sectionStampMoves: 'before-content' | 'with-content';
  newPageHiddenMs: number;
  hiddenPagesListed: boolean;
  resourceLagMs: number;
  titleLagMs: number;
  newSectionLosesTitlesMs: number;
  writeSpacingMs: number;
  slowPatchBytes: number;
  firstDeleteFails: boolean;
  nestedItemsSurvive: boolean;
  appEditMovesPageStamp: boolean;
  patchMovesPageStamp: boolean;
  renameMovesSectionStamp: boolean;
  untouchedIdsSurvive: boolean;
  spanTagsKept: boolean;
  copyNeedsBeta: boolean;
  copyMs: number;
  runningCopyPollFails: boolean;
  copyIdOnlyInLocation: boolean;
  copies: 'faithful' | 'stall' | 'fail' | 'fail-but-land' | 'lose-ink' | 'lose-images' | 'lose-bytes' | 'lose-text';
  throttleMs: number;
}

/** The nastier of each pair of behaviours, short of those that no client could work under. */
export const DEFAULT_QUIRKS: Readonly<Quirks> = {
  workAccount: false,
  meNeedsAllScopes: false,
  commonRefusesRefresh: true,
  treeNamesNestedGroups: false,
  skipIgnored: false,
  sectionsListEmpty: false,
  placeholderLinks: false,
  typedPageReply: 'varies',
  contentLagMs: 90 * SECOND,
  appLagMs: 90 * SECOND,
  sectionStampMoves: 'before-content',
  newPageHiddenMs: MINUTE,
  hiddenPagesListed: true,
  resourceLagMs: 75 * SECOND,
  titleLagMs: 3700,
  newSectionLosesTitlesMs: 5 * SECOND,
  writeSpacingMs: 2 * SECOND,
  slowPatchBytes: 200_000,
  firstDeleteFails: true,
  nestedItemsSurvive: true,
  appEditMovesPageStamp: false,
  patchMovesPageStamp: false,
  renameMovesSectionStamp: false,
  untouchedIdsSurvive: false,
  spanTagsKept: false,
  copyNeedsBeta: true,
  copyMs: 1500,
  runningCopyPollFails: true,
  copyIdOnlyInLocation: true,
  copies: 'faithful',
  throttleMs: 5 * MINUTE,
};

/** OneNote on an ordinary day: an API write shows within seconds, and an edit made in an app at once. */
export const BRISK_QUIRKS: Readonly<Partial<Quirks>> = {
  contentLagMs: 3700,
  appLagMs: 0,
  newPageHiddenMs: 0,
  resourceLagMs: 0,
  newSectionLosesTitlesMs: 0,
  writeSpacingMs: 0,
  slowPatchBytes: Infinity,
  firstDeleteFails: false,
  appEditMovesPageStamp: true,
  runningCopyPollFails: false,
};

/** OneNote on its best day: nothing lags, and every stamp moves. */
export const MILD_QUIRKS: Readonly<Partial<Quirks>> = {
  ...BRISK_QUIRKS,
  treeNamesNestedGroups: true,
  contentLagMs: 0,
  titleLagMs: 0,
  patchMovesPageStamp: true,
  renameMovesSectionStamp: true,
  untouchedIdsSurvive: true,
  copyNeedsBeta: false,
  copyMs: 0,
};
