import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { parseJsonc } from '../../src/config/jsonc.ts';
import { inspect } from '../../src/server/cli/inspect.ts';
import { auditOf, scratchDirectory, scratchHome } from '../support/home.ts';
import { storeInFile, VALUE } from '../support/secrets.ts';
import { commandsIn, exchangesIn, parseOnly } from './command-lines.ts';
import { examplesIn, MANUAL, shownAs } from './pages.ts';
import { setStage } from './stage.ts';

/** Follows examples as a reader would. CONTRIBUTING.md says what each kind of block is taken for. */
async function follow(examples) {
  const { home, local, apply, run } = await setStage();
  const toolFiles = [];
  const defined = [];
  let settings: any = {};

  function use(text = JSON.stringify(settings)) {
    settings = parseJsonc(text).value;
    apply({ ...JSON.parse(local(JSON.stringify(settings))), toolFiles });
  }

  async function expectValid(config) {
    const { problems, ownTools } = await inspect(scratchHome(config));
    expect([...problems, ...ownTools.faults], 'invalid settings').toEqual([]);
  }

  /** A command must succeed, unless what is shown starts with a failure's code. */
  async function expectRun(args, shown = '', input = '') {
    const { failed, output } = await run(args, input);
    expect(output).toMatch(shownAs(shown.trim() || '…'));
    expect(failed, output).toBe(/^[A-Z_]+: /.test(shown));
  }

  async function json(text) {
    if ('steps' in Object(parseJsonc(text).value)) {
      return expectRun(['call', 'workflow', local(text)]);
    }
    await expectValid(text);
    use(text);
    for (const name of Object.keys(settings.secrets ?? {})) await storeInFile(home, name, VALUE);
  }

  const checks = {
    json,
    jsonc: json,
    given: use,
    yaml(text) {
      const file = join(scratchDirectory(), 'tools.yaml');
      writeFileSync(file, local(text));
      toolFiles.push(file);
      defined.push(...Object.keys(parseYaml(text).tools));
      use();
    },
    async sh(text) {
      const ours = commandsIn(text)
        .map((words) => words.slice(words[0] === 'runuser' ? words.indexOf('--') + 1 : 0))
        .filter(([program]) => program === 'toolgate');
      expect(ours, 'toolgate commands').not.toEqual([]);
      for (const [, ...args] of ours) await parseOnly(args);
    },
    async console(text) {
      for (const { script, shown } of exchangesIn(local(text))) {
        const commands = commandsIn(script);
        const input = commands[0][0] === 'echo' ? `${commands.shift()[1]}\n` : '';
        const [[program, ...args], ...others] = commands;
        expect([program, ...others]).toEqual(['toolgate']);
        await expectRun(args, shown, input);
      }
    },
  };

  for (const { place, kind, text } of examples) {
    try {
      if (!checks[kind]) throw new Error('Nothing checks this block. Mark it, with the reason.');
      await checks[kind](text);
    } catch (error) {
      throw new Error(`${place}: ${error.message}`, { cause: error });
    }
  }
  const called = (await auditOf(home))
    .filter(({ status }) => status === 'OK')
    .map(({ tool_name }) => tool_name);
  expect(
    defined.filter((name) => !called.includes(name)),
    'tools that nothing calls',
  ).toEqual([]);
}

const PAGES = MANUAL.filter((page) => examplesIn(page).length > 0);

test.each(PAGES)('the examples of %s work', { timeout: 180_000 }, async (page) => {
  await expect(follow(examplesIn(page))).resolves.toBeUndefined();
});

test.each([
  ['text', 'anything', /Nothing checks/],
  ['json', '{"network": {"alow": []}}', /invalid settings/],
  ['json', '{"steps": [{"id": "a", "tool": "absent"}]}', /not a tool/],
  ['yaml', 'tools: { idle: {} }', /nothing calls/],
  ['sh', 'T=$(toolgate token create)', /missing required argument/],
  ['sh', 'make', /toolgate commands/],
  ['console', '$ toolgate call get_current_time\nNoon\n', /to match/],
  ['console', '$ toolgate call count_words\n', /INVALID_ARGUMENTS/],
])('a wrong %s block fails: %s', async (kind, text, message) => {
  await expect(follow([{ place: 'page', kind, text }])).rejects.toThrow(message);
});
