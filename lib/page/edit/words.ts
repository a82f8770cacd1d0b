import type { Document } from 'domhandler';
import type { Box } from '../../ink/parse/box.ts';
import { layOut } from '../layout/flow.ts';
import type { Piece, TextPiece } from '../layout/pieces.ts';

/** A word, a picture or a checkbox, where it is on the page. */
export interface Word {
  text: string;
  box: Box;
}

/** Scripts without spaces go a letter at a time. Punctuation is left out, as a ring round a word often takes it in. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{Extended_Pictographic}]`;
const WORD = new RegExp(String.raw`${UNSPACED}|[[\p{L}\p{M}\p{N}]--${UNSPACED}]+`, 'gv');

const sum = (widths: Float32Array): number => widths.reduce((total, width) => total + width, 0);

function wordsOfLine({ line, box }: TextPiece): Word[] {
  const words: Word[] = [];
  let left = box.x;
  for (const { text, widths, width: fragmentWidth, shaping } of line.fragments) {
    let measured = 0;
    let offset = 0;
    for (const { 0: word, index } of text.matchAll(WORD)) {
      offset += sum(widths.subarray(measured, index));
      measured = index;
      const width = sum(widths.subarray(index, index + word.length));
      const x = left + (shaping.rightToLeft ? fragmentWidth - offset - width : offset);
      words.push({ text: word, box: { ...box, x, width } });
    }
    left += fragmentWidth;
  }
  return words;
}

function wordsOfPiece(piece: Piece): Word[] {
  if (piece.kind === 'text') return wordsOfLine(piece);
  if (piece.kind === 'tag') return [{ text: `[${piece.tag.name}]`, box: piece.box }];
  if (piece.kind === 'embed') return [{ text: piece.element.name === 'img' ? '[picture]' : '[file]', box: piece.box }];
  return [];
}

export const wordsOf = (document: Document): Word[] => layOut(document).flatMap(wordsOfPiece);
