import { foldName } from '../../page/model/names.ts';

/** The section that deleted pages go to, one in each notebook. */
export const BIN_NAME = 'Deleted by Claude';

export const isBin = (sectionName: string): boolean => foldName(sectionName) === foldName(BIN_NAME);
