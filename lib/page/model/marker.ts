// A marker is the `data-id` that a write puts on what it adds, so that the addition can be recognised.

export const MARKER_PREFIX = 'mcp-';

/** OneNote can drop markers. A page that has one of ours shows that it keeps them. */
export const hasAnyMarker = (html: string): boolean => html.includes(`data-id="${MARKER_PREFIX}`);
