/** A name without what the eye cannot see: Unicode form, odd spaces and OneNote's placeholder character. */
export const tidyName = (name: string): string =>
  name.normalize('NFKC').replaceAll('\uFFFC', '').replace(/\s+/g, ' ').trim();

/** Upper case first, so that ß matches SS and both Greek sigmas match. */
export const foldName = (name: string): string => tidyName(name).toUpperCase().toLowerCase().replace(/[‘’]/g, "'");
