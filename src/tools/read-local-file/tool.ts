import { lazy } from '../../contract/lazy.ts';
import { disclosingFile } from '../file/disclose.ts';
import { ENCODING_ARGUMENT, PATH_ARGUMENT } from '../file/schema.ts';
import { PAGE_FIELDS, SELECT_ARGUMENT } from '../shape/schema.ts';
import { defineTool, invalid, READS_LOCALLY } from '../tool.ts';

const loadRead = lazy(() => import('./read.ts'));
const line = { type: 'integer', minimum: 1 } as const;

export const readLocalFile = defineTool({
  name: 'read_local_file',
  title: 'Read a file',
  description: 'Read a text file of any size, or some of its lines. Long text comes in pages.',
  annotations: READS_LOCALLY,
  inputSchema: {
    type: 'object',
    additionalProperties: false,
    required: ['path'],
    properties: {
      path: PATH_ARGUMENT,
      start_line: line,
      end_line: line,
      tail: { ...line, description: 'The last N lines.' },
      offset: { type: 'integer', minimum: 0, description: 'From next_offset.' },
      select: SELECT_ARGUMENT,
      encoding: ENCODING_ARGUMENT,
    },
  },
  outputSchema: {
    type: 'object',
    required: ['text'],
    properties: { text: { type: 'string' }, ...PAGE_FIELDS },
  },
  plan(input) {
    const { start_line, end_line, tail, offset, select } = input;
    if (tail && (start_line || end_line)) {
      throw invalid('Give either tail, or start_line and end_line.');
    }
    if (start_line && end_line && end_line < start_line) {
      throw invalid('end_line must not be less than start_line.');
    }
    if (select && offset) {
      throw invalid('offset cannot be used with select. Pass the handle to read_result.');
    }
    return {
      disclose: disclosingFile('reading', input.path),
      safe: true,
      run: async (context) => (await loadRead()).read(input, context),
    };
  },
});
