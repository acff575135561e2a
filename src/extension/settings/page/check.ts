import { isDeepStrictEqual } from 'node:util';
import { parseRule } from '../../../policy/rule.ts';
import { asText } from '../../../schema/json-value.ts';
import type { Edit, Path } from '../../../webview/settings/protocol.ts';
import { compileValues } from '../publish.ts';
import { type Values, withValue } from '../user-values.ts';
import { includes, itemsAt, settingOf } from './draft.ts';
import { meaningOf } from './meaning.ts';

const MAX_LENGTH = 2000;

export interface Finding {
  problem?: string;
  meaning?: string;
}

/** Judges a value as a server would, but alone, so that one mistake does not hide the next. */
export async function problemWith(path: Path, value: unknown): Promise<string | undefined> {
  const outcome = await compileValues(withValue({}, path, value));
  const [problem] = outcome.ok ? [] : outcome.problems;
  // The text of a rule is on show beside the message.
  return problem && `This ${problem.message.replace(/^\(".*?"\) (?=is not a rule)/s, '')}`;
}

export async function checkItem(path: Path, item: unknown): Promise<Finding> {
  const problem = await problemWith(path, [item]);
  if (problem) return { problem };
  const [section, list] = path;
  if (section !== 'network' || (list !== 'allow' && list !== 'deny')) return {};
  return { meaning: meaningOf(await parseRule(asText(item), list)) };
}

/** Taking something out is always allowed: it is how a mistake is mended. */
export async function checkEdit(draft: Values, edit: Edit): Promise<Finding> {
  const { path } = edit;
  if (!settingOf(path)) return { problem: 'This setting is not edited on this page.' };
  const given = edit.kind === 'set' ? edit.value : edit.add;
  if (given === undefined) return {};
  if ([given, ...path].some((part) => asText(part).length > MAX_LENGTH))
    return { problem: `This is longer than ${MAX_LENGTH} characters.` };
  if (edit.kind === 'set') return { problem: await problemWith(path, given) };
  if (includes(itemsAt(draft, path), given) && !isDeepStrictEqual(given, edit.remove))
    return { problem: 'This is in the list already.' };
  return checkItem(path, given);
}
