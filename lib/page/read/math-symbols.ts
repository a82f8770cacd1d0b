// The library's table of symbols is wrong for hundreds of them: it drops some, and gives others a lookalike's command or
// their opposite's. So it converts only those that were checked, and any other symbol stays the character that it is.

export const commands = (groups: Record<string, string>): Map<string, string> =>
  new Map(Object.entries(groups).flatMap(([command, characters]) => [...characters].map((each) => [each, command])));

/** Right in the library both as operators and as identifiers. The last are invisible operators. */
const CHECKED = new Set([
  ...'αβγδζηθικλμνξπρστυφχψωϑϕϱϵµΓΔΘΛΞΠΣΦΨΩℏℵ℘ℂℕℙℚℝℤ',
  ...'±×÷·⋅∙−¬∧∨∩∪∑∏∐∫∬∭∮∂∇∆∞∀∃∄∅∠∴∵…⋮⋱′″‴†',
  ...'≠≤≥≪≫≈≃≅≡∼∝≺≻∈∉∋⊂⊃⊆⊇⊈⊉⊊⊋⊥⊤⊢⊣⊨∣∥‖⟨⟩⌈⌉⌊⌋',
  ...'←↑→↓↔↦⇐⇒⇔⇌⟸⟹⟺\u2061\u2062\u2063',
]);

/** Common symbols that the library gets wrong. */
const CORRECTED = commands({
  '\\mp': '∓',
  '\\varepsilon': 'ε',
  '\\circ': '∘',
  '\\oplus': '⊕',
  '\\otimes': '⊗',
  '\\setminus': '∖',
  '\\bigcup': '⋃',
  '\\bigcap': '⋂',
  '\\cdots': '⋯',
  '\\ast': '*∗',
  '\\_': '_',
  '\\hat{}': '^',
});

/** The LaTeX of a token's text, unless the library can be trusted with it. */
export function ownSymbol(text: string): string | undefined {
  const isTrusted = CHECKED.has(text) || (/^[ -~]*$/.test(text) && text !== '/=');
  return CORRECTED.get(text) ?? (isTrusted ? undefined : text);
}
