import { lazy } from '../../contract/lazy.ts';
import { defineTool, READS_LOCALLY } from '../tool.ts';

const loadClock = lazy(() => import('./clock.ts'));

export const getCurrentTime = defineTool({
  name: 'get_current_time',
  title: 'Current time',
  description: 'Get the current date and time.',
  annotations: READS_LOCALLY,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    properties: {
      timezone: { type: 'string', description: 'IANA, like Asia/Tokyo. Default local.' },
    },
  },
  outputSchema: {
    type: 'object',
    properties: { time: { type: 'string' }, timezone: { type: 'string' } },
  },
  plan: ({ timezone }) => ({
    safe: true,
    async run() {
      const { timeIn } = await loadClock();
      const output = timeIn(timezone?.trim() || undefined, Date.now());
      return { output, summary: output.time };
    },
  }),
});
