import { defineTool } from './tool.ts';

export const getStatus = defineTool({
  name: 'get_status',
  title: 'Get sync status',
  description:
    'Reports how much is synced, the time to finish, the Microsoft quota left, sign-in health, and what cannot be read and why. Use it when results seem incomplete or calls fail.',
  effect: 'reads',
  input: {},
  run: async (notes) => ({ data: await notes.read.status() }),
});
