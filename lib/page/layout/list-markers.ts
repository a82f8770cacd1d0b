const NUMERALS = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function roman(number: number): string {
  const [letters, value] = NUMERALS.find(([, value]) => value <= number) ?? [];
  return value ? letters + roman(number - value) : '';
}

const alphabetic = (number: number): string =>
  number < 1 ? '' : alphabetic(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26));

/** An item's number as its `list-style-type` writes it. */
export function numberLabel(number: number, type: string): string {
  const write = /roman$/.test(type) ? roman : /(alpha|latin)$/.test(type) ? alphabetic : String;
  const label = number > 0 && number < 4000 ? write(number) : String(number);
  return `${type.startsWith('upper') ? label.toUpperCase() : label}.`;
}
