import type { Infer } from '../../schema/infer.ts';

/** The members of a workflow, in a call or in a user's own tool. */
export const WORKFLOW_FIELDS = {
  steps: {
    type: 'array',
    maxItems: 100,
    items: {
      type: 'object',
      additionalProperties: false,
      required: ['id', 'tool'],
      properties: {
        id: { type: 'string' },
        tool: { type: 'string' },
        arguments: { type: 'object' },
        for_each: { description: 'A list. Gives {{item}}.' },
        if: { type: 'string', description: 'Like {{a.status}} == 200' },
        after: { type: 'array', items: { type: 'string' } },
        retries: { type: 'integer', minimum: 0, maximum: 5 },
        concurrency: { type: 'integer', minimum: 1, maximum: 32 },
        continue_on_error: { type: 'boolean' },
      },
    },
  },
  result: { description: "What to return. Default: the last step's." },
} as const;

export const WORKFLOW_OUTPUT = {
  type: 'object',
  required: ['status', 'body'],
  properties: { status: { type: 'string' }, body: { type: 'string' } },
} as const;

export const WORKFLOW_SECONDS = 300;

export type WrittenStep = Infer<typeof WORKFLOW_FIELDS.steps.items>;

export interface WrittenWorkflow {
  steps?: WrittenStep[];
  result?: unknown;
}
