import { lazy } from '../../contract/lazy.ts';
import { SELECT_ARGUMENT } from '../shape/schema.ts';
import { defineTool, invalid, READS_LOCALLY } from '../tool.ts';

const loadParse = lazy(() => import('./parse.ts'));

export const jsonParse = defineTool({
  name: 'json_parse',
  title: 'Parse JSON',
  description: "Validate or query JSON, given as text or a result's handle. Numbers stay exact.",
  annotations: READS_LOCALLY,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    properties: { text: { type: 'string' }, handle: { type: 'string' }, select: SELECT_ARGUMENT },
  },
  outputSchema: { type: 'object', required: ['body'], properties: { body: { type: 'string' } } },
  plan(input) {
    if (input.handle ? input.text : input.text === undefined) {
      throw invalid('Give either text or handle.');
    }
    return { safe: true, run: async (context) => (await loadParse()).parse(input, context) };
  },
});
