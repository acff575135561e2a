import { checkConfig, defaultConfig, type Outcome } from '../../config/parse.ts';
import type { Config } from '../../config/schema.ts';
import { messageOf } from '../../contract/failure.ts';
import { formatProblem, type Problem } from '../../schema/json-schema.ts';
import { type Settings, toSettings } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { SECTION } from './catalog.ts';
import { type ConfigWriter, configWriter } from './config-writer.ts';
import { damageIn } from './damage.ts';
import type { Values } from './user-values.ts';

export interface Published {
  /** Absent while the settings are invalid. */
  config?: Config;
  /** Checked apart from the rest, so that a bad rule does not change how the server starts. */
  editor: Config['editor'];
  problems: string[];
  /** By the user. */
  paused: boolean;
}

const GIVEN_TO_SERVER = /^(env|headers|secrets|secretHeaders|url|args)$/;

/**
 * Makes config.json say what `values` say, and tells what a server will make of them. `source` is
 * the text that they came from. If it is damaged they may lack a rule, so tools are paused.
 * A window passes the same `write` each time.
 */
export async function publish(
  home: Home,
  values: Values,
  source = '',
  write: ConfigWriter = configWriter(home),
): Promise<Published> {
  const damage = damageIn(source);
  const written = damage.length > 0 ? { ...values, paused: true } : values;
  const faults = await write(written).then(
    () => [],
    (error: unknown) => [
      `Servers still use the earlier settings: ${home.config} cannot be written (${messageOf(error)}).`,
    ],
  );
  const settings = await compileValues(values);
  const paused = values.paused === true;
  if (settings.ok && damage.length === 0) {
    const { config } = settings.value;
    return { config, editor: config.editor, problems: faults, paused };
  }
  const own = checkConfig({ editor: structuredClone(values.editor) ?? {} });
  const problems = (settings.ok ? [] : settings.problems)
    .map(unquoted)
    .map(({ place, message }) => formatProblem({ place: [SECTION, ...place], message }));
  return {
    editor: (own.ok ? own.value : defaultConfig()).editor,
    problems: [...faults, ...damage, ...problems],
    paused,
  };
}

/** What a hosted server is given may be a key, however short, and so may a mistyped name there. */
function unquoted({ place, message }: Problem): Problem {
  const [setting, , member, name = ''] = place;
  if (setting !== 'servers' || !GIVEN_TO_SERVER.test(String(member))) return { place, message };
  const isName = /^[\w-]*$/.test(String(name));
  return { place: place.slice(0, isName ? 4 : 3), message: message.replace(/; got .*/, '.') };
}

/** What a server would make of these values. */
export async function compileValues(values: Values): Promise<Outcome<Settings>> {
  // Checking fills in defaults, which must not reach the caller's values.
  const checked = checkConfig(structuredClone(values));
  return checked.ok ? toSettings(checked.value) : checked;
}
