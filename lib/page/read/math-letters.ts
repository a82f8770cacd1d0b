// OneNote types equations in Unicode's mathematical alphabets, where each style of a letter has a code of its own.

/** Each block's first code, the length of its alphabets, and their MathML variants. Italic is how variables look anyway. */
const ALPHABETS = [
  {
    first: 0x1d400,
    length: 52,
    variants: `bold italic bold-italic script bold-script fraktur double-struck bold-fraktur sans-serif bold-sans-serif
      sans-serif sans-serif-bold-italic monospace`.split(/\s+/),
  },
  { first: 0x1d6a8, length: 58, variants: ['bold', 'italic', 'bold-italic', 'bold-sans-serif', 'bold-sans-serif'] },
  { first: 0x1d7ce, length: 10, variants: ['bold', 'double-struck', 'sans-serif', 'bold-sans-serif', 'monospace'] },
];

/** With these, the italic h and the upright d, e, i and j of calculus. */
const STYLED_LETTERS = /[\u{1d400}-\u{1d7ff}\u210e\u2145-\u2149]/gu;

export const plainLetters = (text: string): string =>
  text.replace(STYLED_LETTERS, (letter) => letter.normalize('NFKC'));

/** The `mathvariant` that a letter's code stands for. */
export function variantOfLetter(letter: string): string | undefined {
  const code = letter.codePointAt(0) ?? 0;
  const block = ALPHABETS.findLast(({ first }) => first <= code);
  return block?.variants[Math.floor((code - block.first) / block.length)];
}
