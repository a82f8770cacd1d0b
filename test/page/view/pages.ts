import { parseInk } from '../../../lib/ink/parse/parse.ts';
import { toInkml } from '../../../lib/simulator/handwriting.ts';

export const p = (content, attributes = '') =>
  `<p ${attributes} style="margin-top:0pt;margin-bottom:0pt">${content}</p>`;

export const outline = (content, { left = 48, top = 120, width = 624 } = {}) =>
  `<div style="position:absolute;left:${left}px;top:${top}px;width:${width}px">${content}</div>`;

export const image = ({ x, y, width, height }) =>
  `<img style="position:absolute;left:${x}px;top:${y}px" width="${width}" height="${height}" src="resource" />`;

export const table = (rows) =>
  `<table style="border:1px solid">${rows.map((cells) => `<tr><td>${cells.join('</td><td>')}</td></tr>`).join('')}</table>`;

export const page = (body, title = '') =>
  `<html><head><title>${title}</title></head><body data-absolute-enabled="true" style="font-family:Calibri;font-size:11pt">${body}</body></html>`;

export const inkOf = (...strokes) => parseInk(toInkml(strokes.flat()));
