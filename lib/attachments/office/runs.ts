import { decodeXML, escapeUTF8 } from 'entities';

const TEXT = /(<(?:\w+:)?t(?: [^>]*)?>)([^<]+)/g;
const RISES: Record<string, number> = { superscript: 1, baseline: 0, subscript: -1 };

/** Changes the text in a run's XML. */
export const withText = (run: string, change: (text: string) => string): string =>
  run.replace(TEXT, (_, tag: string, text: string) => tag + escapeUTF8(change(decodeXML(text))));

/** In .doc and RTF, a word with its reading above it is a field: EQ \o(\s\up 9(reading),word). This gives the word. */
export const wordUnderReading = (instruction: string): string | undefined =>
  /\(\\+s\\+(?:up|do) ?\d+\([^()]*\)[,;]([^()]*)\)/.exec(instruction)?.[1];

/** For Word and Excel, which name superscripts and subscripts alike. */
export const riseIn = (xml: string): number | undefined =>
  RISES[/<(?:\w+:)?vertAlign (?:w:)?val="(\w+)"/.exec(xml)?.[1] ?? ''];
