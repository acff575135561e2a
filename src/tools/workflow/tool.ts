import { lazy } from '../../contract/lazy.ts';
import { ACTS_ON_THE_WORLD, defineTool, invalid } from '../tool.ts';
import { WORKFLOW_FIELDS, WORKFLOW_OUTPUT, WORKFLOW_SECONDS } from './schema.ts';

const loadLaunch = lazy(() => import('./launch.ts'));

export const workflow = defineTool({
  name: 'workflow',
  title: 'Workflow',
  description:
    'Chain tool calls on the server. A step uses an earlier one by {{id.path}}, like ' +
    '{{list.body.items[*].name}}. background gives a job to poll or cancel.',
  annotations: ACTS_ON_THE_WORLD,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    properties: {
      ...WORKFLOW_FIELDS,
      timeout: { type: 'number', exclusiveMinimum: 0, maximum: 3600, description: 'Seconds.' },
      background: { type: 'boolean' },
      job: { type: 'string' },
      cancel: { type: 'boolean' },
    },
  },
  outputSchema: WORKFLOW_OUTPUT,
  execution: { taskSupport: 'optional' },
  plan({ job, ...input }) {
    const { steps = [], timeout = WORKFLOW_SECONDS } = input;
    if (job) {
      if (steps.length > 0) throw invalid('Give steps to start a workflow, or job, but not both.');
      return {
        subject: `${input.cancel ? 'cancel' : 'check on'} a workflow`,
        // For a poll, `timeout` is how long to wait, and running out of it is no failure.
        timeout: WORKFLOW_SECONDS,
        run: async (context) => (await loadLaunch()).poll({ job, ...input }, context),
      };
    }
    if (input.cancel) throw invalid('cancel needs the job to cancel.');
    return {
      subject: `a workflow of ${[...new Set(steps.map(({ tool }) => tool))].join(', ')}`,
      timeout,
      // Nobody should be asked about one that cannot run.
      disclose: async (context) => (await loadLaunch()).check(input, context).then(() => ({})),
      run: async (context) => (await loadLaunch()).launch(input, context),
    };
  },
});
