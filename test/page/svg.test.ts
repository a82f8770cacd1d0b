import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { rasteriseSvg } from '../../lib/page/paint/svg.ts';

const box = (attributes) => `<rect width="4" height="4" ${attributes}/>`;
const sheet = (css) => `<style>${css}</style>${box('class="a"')}`;

async function colorOf(content, attributes = '') {
  const { bytes } = await rasteriseSvg(`<svg width="4" height="4" ${attributes}>${content}</svg>`);
  return (await sharp(bytes).raw().toBuffer()).toString('hex', 0, 3);
}

test('an SVG is drawn in the colours that a browser gives it', async () => {
  const gradient = '<linearGradient id="g"><stop stop-color="var(--x, hwb(120 0% 0%))"/></linearGradient>';
  for (const [content, color, attributes] of [
    [`<style>:root{--c:#def}</style>${box('fill="var(--c)"')}`, 'ddeeff'],
    [box('fill="var(--x, orange)"'), 'ffa500'],
    [box('style="fill: var(--x, var(--y, rgb(0 0 255)))"'), '0000ff'],
    [box('fill="oklch(62.8% 0.2577 29.23)"'), 'ff0000'],
    [box('fill="rgb(255 0 0 / 20%)"'), 'ffcccc'],
    [box('fill="HSL(120deg 100% 50%)"'), '00ff00'],
    [box('fill="RebeccaPurple"'), '663399'],
    [sheet('<![CDATA[svg { --a: var(--b); /* x */ --b: red } .a { fill: var(--a) !important }]]>'), 'ff0000'],
    [sheet(':root{--c:red} @media (prefers-color-scheme:dark){:root{--c:blue}} .a{fill:var(--c)}'), 'ff0000'],
    [sheet(':root{--c:0 0 255;color:rgb(var(--c))} .a{font-family:var(--none);fill:currentcolor}'), '0000ff'],
    [gradient + box(`fill="url('#g')"`), '00ff00'],
    ['<rect width="1rem" height="1rem" fill="red"><animate fill="freeze"/></rect>', 'ff0000'],
    [box('x="2" fill="white"'), '112233', 'style="background:#123"'],
  ]) {
    assert.equal(await colorOf(content, attributes), color, content);
  }
});

test('a colour that cannot be worked out is refused by name', async () => {
  for (const [content, message] of [
    [box('fill="var(--c)"'), /fill "var\(--c\)", which is undefined/],
    [box('stroke="color-mix(in srgb, red, blue)"'), /stroke "color-mix/],
    [box('fill="bleu"'), /"bleu"/],
    [sheet('.a{--c:red;fill:var(--c)} .b{--c:blue}'), /--c more than one value/],
    [sheet('.a{--c:var(--c) var(--c);fill:var(--c)}'), /cannot be drawn/],
  ]) {
    await assert.rejects(colorOf(content), { kind: 'invalid', message });
  }
});
