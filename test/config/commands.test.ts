import { expect, test } from 'vitest';
import { checkConfig } from '../../src/config/parse.ts';
import { formatProblem } from '../../src/schema/json-schema.ts';

function problemsOf(command) {
  const outcome: any = checkConfig({ commands: { it: { program: 'git', ...command } } });
  return outcome.problems?.map(formatProblem) ?? [];
}

const whole = (properties, more = {}) => ({ type: 'object', properties, ...more });

test.each([
  { args: [['-n', '{{count}}']], stdin: '{{text}}', input: { count: 'integer', text: {} } },
  { args: ['{{count}}'], input: whole({ count: { type: 'integer' } }, { required: ['count'] }) },
  { args: ['{{type}}'], input: { type: { type: 'string' } } },
  { args: ['--format={{.Name}}\\{{end}}'] },
])('%j is accepted', (command) => {
  expect(problemsOf(command)).toEqual([]);
});

test.each([
  [
    { args: ['log', ['-n', '{{cuont}}']], input: { count: {} } },
    /^commands.it.args\[1] has {{cuont}}.*"count"/,
  ],
  [{ stdin: '{{text}}' }, /^commands.it.stdin has {{text}}, which input lacks/],
  [{ args: ['{{a.b}}'], input: { a: {} } }, /takes whole values/],
  [{ cwd: '{{dry}}', input: { dry: {} } }, /^commands.it.input.dry would be ignored/],
  [{ input: whole({ dry: {} }) }, /^commands.it.input.properties.dry would be ignored/],
  [{ args: ['{{a}}'], input: whole(null) }, /which input lacks/],
  [{ input: whole({}, { required: true }) }, /^commands.it.input.required must be a list/],
])('%j is reported with the settings', (command, problem) => {
  expect(problemsOf(command)[0]).toMatch(problem);
});
