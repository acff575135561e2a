import { lazy } from '../../contract/lazy.ts';
import { disclosingFile } from '../file/disclose.ts';
import { ENCODING_ARGUMENT, PATH_ARGUMENT } from '../file/schema.ts';
import { defineTool, READS_LOCALLY, timeoutArgument } from '../tool.ts';

const loadCount = lazy(() => import('./count.ts'));
const count = { type: 'integer' } as const;

export const countWords = defineTool({
  name: 'count_words',
  title: 'Count words',
  description: "Count a whole file's characters, words and lines, in any language.",
  annotations: READS_LOCALLY,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    required: ['path'],
    properties: {
      path: PATH_ARGUMENT,
      encoding: ENCODING_ARGUMENT,
      timeout: timeoutArgument('30'),
    },
  },
  outputSchema: {
    type: 'object',
    properties: { characters: count, words: count, lines: count },
  },
  plan: (input) => ({
    disclose: disclosingFile('counting the words in', input.path),
    safe: true,
    timeout: input.timeout,
    run: async (context) => (await loadCount()).count(input, context),
  }),
});
