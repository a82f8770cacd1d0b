import { hash } from 'node:crypto';
import type { Section } from './model.ts';

export interface User {
  name: string;
  email: string;
  /** The id of the user's OneDrive, which is part of every personal id. */
  cid: string;
  /** The id that sign-in knows the user by. */
  objectId: string;
}

const hex = (seed: string | number): string => hash('md5', String(seed));

export const guid = (seed: string | number): string =>
  hex(seed).replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');

export const USER: User = {
  name: 'Notebook owner',
  email: 'owner@example.com',
  cid: '5EED0000C0FFEE01',
  objectId: guid('user'),
};

/** Somebody else, whose account shares no notebook, section or page id with any other. */
export const anotherUser = (name: string): User => ({
  name,
  email: `${name}@example.com`,
  cid: hex(name).slice(0, 16).toUpperCase(),
  objectId: guid(`user ${name}`),
});

export function containerId(serial: number, work: boolean, user: User): string {
  if (!work) return `0-${user.cid}!s${hex(serial)}`;
  return `1-${guid(user === USER ? serial : `${user.cid} ${serial}`)}`;
}

/** A page's id ends in its section's, which is why a page cannot keep it through a move. */
export const pageId = (serial: number, section: Section): string =>
  `${section.id[0]}-${hex(serial)}!${(serial % 200) + 1}-${section.id.slice(2)}`;

export const resourceId = (serial: number): string => `0-${hex(serial)}!1-${USER.cid}!${serial}`;
