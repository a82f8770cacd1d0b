import { defineTool } from './tool.ts';

export const getStatus = defineTool({
  name: 'get_status',
  title: 'Get sync status',
  description:
    'Reports how much is synced, the time to finish, the Microsoft quota left, sign-in health, unfinished moves, and what cannot be read and why. Use it when results seem incomplete or calls fail.',
  effect: 'reads',
  input: {},
  async run(notes) {
    const [status, moves] = await Promise.all([notes.read.status(), notes.moveQueue.queueStatus()]);
    return { data: { ...status, moves } };
  },
});
