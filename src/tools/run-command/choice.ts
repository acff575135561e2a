import { inputSchemaOf } from '../../config/input.ts';
import type { Config } from '../../config/schema.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { oneLine } from '../../contract/text.ts';
import type { Check } from '../../schema/check.ts';
import { compileNow } from '../../schema/compile-now.ts';
import { formatProblem } from '../../schema/json-schema.ts';
import { suggestName } from '../../schema/nearest.ts';
import { invalid } from '../tool.ts';
import type { Values } from './arguments.ts';

type Commands = Config['commands'];
type Command = Commands[string];

/** An entry lasts as long as the settings that it was compiled from. */
const checkers = new WeakMap<Command, Check>();

/** The command that a call names, and the call's values as that command's `input` reads them. */
export function choose(commands: Commands, name: string, given: unknown) {
  const names = Object.keys(commands);
  if (names.length === 0) {
    const next = 'The user can list them in the commands setting.';
    throw new Failure('CONFIG', `There are no commands to run. ${next}`);
  }
  const command = names.includes(name) ? commands[name] : undefined;
  if (!command) {
    throw invalid(`There is no command "${oneLine(name, 80)}". ${suggestName(name, names)}`);
  }

  const checker = checkers.get(command) ?? checkerOf(name, command);
  checkers.set(command, checker);
  const { value, problems } = checker(given);
  if (problems.length === 0) return { command, values: value as Values };
  const sentences = problems.map(({ place, message }) =>
    formatProblem({ place: ['arguments', ...place], message }),
  );
  throw invalid(sentences.join(' '));
}

/** The settings were checked without ajv, which would slow start-up, so this can still fail. */
function checkerOf(name: string, command: Command): Check {
  try {
    return compileNow(inputSchemaOf(command.input));
  } catch (error) {
    const why = `commands.${name}.input is not valid JSON Schema: ${messageOf(error)}.`;
    throw new Failure('CONFIG', `${why} The user can mend it in the Toolgate settings.`);
  }
}
