import { expect, test } from 'vitest';
import { reviewTools } from '../../src/authoring/review.ts';
import { renderReport } from '../../src/extension/reports/report.ts';

const withSection = (title, content) =>
  renderReport({ name: 'a', heading: 'a', facts: {}, sections: [{ title, content }] });

test('in the review of a tool, the line after a comment does not pass for part of it', () => {
  const sql = { database: 'app', sql: 'DELETE FROM t WHERE id = 1 -- not\nOR true\n' };
  const [{ name, effects }] = reviewTools({ purge: { sql } }, {});
  expect(withSection(name, effects)).toMatch(/^SQL +DELETE .* -- not ↵ OR true$/m);
});

test('a title cannot add a section', () => {
  expect(withSection('one\n## two', 'text').match(/^## /gm)).toHaveLength(1);
});
