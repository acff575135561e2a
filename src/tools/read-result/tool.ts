import { lazy } from '../../contract/lazy.ts';
import { SELECT_ARGUMENT, SHOWN_FIELDS } from '../shape/schema.ts';
import { defineTool, invalid, READS_LOCALLY } from '../tool.ts';

const loadRead = lazy(() => import('./read.ts'));

export const readResult = defineTool({
  name: 'read_result',
  title: 'Read more of a result',
  description:
    'Read more of a long result by its handle, with no second request: the page at offset, or ' +
    'one of find, select and section.',
  annotations: READS_LOCALLY,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    required: ['handle'],
    properties: {
      handle: { type: 'string' },
      offset: { type: 'integer', minimum: 0, default: 0, description: 'Bytes, as in next_offset.' },
      find: {
        type: 'string',
        maxLength: 500,
        description: 'Literal text, in any case. Lists excerpts with their offsets.',
      },
      select: SELECT_ARGUMENT,
      section: { type: 'string', description: 'A Markdown heading.' },
    },
  },
  outputSchema: {
    type: 'object',
    required: ['body'],
    properties: SHOWN_FIELDS,
  },
  plan(input) {
    if ([input.find, input.select, input.section].filter(Boolean).length > 1) {
      throw invalid('Give only one of find, select and section.');
    }
    return { run: async (context) => (await loadRead()).read(input, context) };
  },
});
