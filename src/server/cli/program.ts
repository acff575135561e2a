import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { codeOf, Failure, toFailure } from '../../contract/failure.ts';
import { PRODUCT } from '../../contract/product.ts';
import { STATUSES } from '../../store/audit/filter.ts';
import { CLI_HOME, homeAt } from '../../store/home.ts';
import type { AuditOptions } from './audit.ts';
import { EXIT_CODE_HELP, EXIT_CODES } from './exit-codes.ts';
import type { ImportFlags } from './import.ts';
import type { Launch } from './launch.ts';
import { defineServers } from './servers-command.ts';
import { defineServiceCommands } from './service-commands.ts';
import type { SignInFlags } from './sign-in.ts';
import { plain } from './terminal.ts';

/** `script` is this program's own file, which `doctor` and `servers restart` start as a server. */
export async function runCli(script: string): Promise<void> {
  // `toolgate audit | head` is not a fault.
  process.stdout.on('error', (error) =>
    process.exit(codeOf(error) === 'EPIPE' ? 0 : EXIT_CODES.FAILED),
  );
  try {
    await defineProgram(script).parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : EXIT_CODES.INVALID_ARGUMENTS;
      return;
    }
    const failure = toFailure(error);
    process.stderr.write(`${plain(String(failure))}\n`);
    process.exitCode = EXIT_CODES[failure.code];
  }
}

function defineProgram(script: string): Command {
  const program = new Command(PRODUCT.name)
    .description('Tools for AI agents under one policy. With no command, serves MCP on stdio.')
    .version(PRODUCT.version)
    .option('--home <dir>', 'where the settings, audit, limits and cache are', CLI_HOME)
    .option('--root <dir>', 'a workspace folder; may be repeated', (root, roots?: string[]) => [
      ...(roots ?? []),
      root,
    ])
    .option('--profile <name>', 'offer only the tools and servers of this profile')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('afterAll', EXIT_CODE_HELP)
    .exitOverride();

  function launch(): Launch {
    const {
      home,
      root = [],
      profile,
    } = program.opts<{ home: string; root?: string[]; profile?: string }>();
    return { script, home: homeAt(home || CLI_HOME), roots: root, profile };
  }

  defineServiceCommands(program, launch);

  const listing = program
    .command('tools')
    .description('list the tools, with their state and limit')
    .option('--json', 'print their full schemas')
    .action(async ({ json = false }: { json?: boolean }) =>
      (await import('./tools.ts')).tools(launch(), json),
    );
  const toolFile = () => import('./tool-file.ts');
  listing
    .command('review')
    .description("show a repository's tool file, and what it would run or reach")
    .argument('<file>')
    .action(async (file: string) =>
      (await toolFile()).review(launch(), file, listing.opts().json === true),
    );
  listing
    .command('approve')
    .description("show a repository's tool file, and approve that exact text")
    .argument('<file>')
    .option('--sha256 <hash>', 'approve with no question, if the file has this hash')
    .action(async (file: string, { sha256 }: { sha256?: string }) =>
      (await toolFile()).approve(launch(), file, sha256),
    );
  listing
    .command('revoke')
    .description("withdraw the approval of a repository's tool file")
    .argument('<file>')
    .action(async (file: string) => (await toolFile()).revoke(launch(), file));

  defineServers(program, launch);

  program
    .command('import')
    .description('list the requests in an OpenAPI document or a .http file, or make tools of some')
    .argument('<file>')
    .argument('[names...]', 'the tools to make; * matches any text, and - reads names from stdin')
    .option('--out <file>', 'the new tool file (default: in .toolgate, named after the source)')
    .option('--server <url>', "the API's address, in place of the OpenAPI document's")
    .option('--var <name=value...>', 'the value of a server variable or a {{variable}}')
    .option('--secret <name>', 'a secret for the requests that name no credential')
    .option('--json', 'print the outcome as JSON')
    .action(async (file: string, names: string[], options: ImportFlags) =>
      (await import('./import.ts')).importTools(launch(), file, names, options),
    );

  program
    .command('call')
    .description('call a tool as a client would, and print its result as JSON')
    .argument('<tool>')
    .argument('[json]', 'the arguments as a JSON object, or - to read them from stdin', '{}')
    .action(async (tool: string, json: string) =>
      (await import('./call.ts')).call(launch(), tool, json),
    );

  program
    .command('audit')
    .description("print every client's calls, oldest first")
    .option('--json', 'print a line of JSON for each call')
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .option('--client <name...>', 'only the calls of these clients')
    .option('--tool <name...>', 'only the calls of these tools')
    .addOption(new Option('--status <status...>', 'only these outcomes').choices(STATUSES))
    .option('--text <words>', 'only the calls that hold every one of these words')
    .option(
      '-n, --limit <count>',
      'only the latest calls (default: 50, or all with --json or --csv)',
      parseCount,
    )
    .action(async (options: AuditOptions) =>
      (await import('./audit.ts')).audit(launch().home, options),
    );

  const secret = program.command('secret').description('manage the values of secrets');
  secret
    .command('set')
    .description('store a value, read from stdin or a hidden prompt')
    .argument('<name>')
    .option('--file', 'keep it in an owner-only file, not in the OS keychain')
    // Refused below, since commander's own message would print what may be the value.
    .allowExcessArguments()
    .allowUnknownOption()
    .action(async (name: string, { file = false }: { file?: boolean }, { args }: Command) => {
      if (args.length > 1) {
        const why = 'The value is never an argument, which others can see: pipe it in, or type it.';
        throw new Failure('INVALID_ARGUMENTS', `Give a name, and at most --file. ${why}`);
      }
      await (await import('./secret.ts')).setSecret(launch().home, name, file);
    });
  secret
    .command('delete')
    .description('delete a stored value')
    .argument('<name>')
    .action(async (name: string) =>
      (await import('./secret.ts')).removeSecret(launch().home, name),
    );
  secret
    .command('list')
    .description('list the secrets, with where each value is and where it may go')
    .action(async () => (await import('./secret.ts')).listSecrets(launch().home));

  program
    .command('sign-in')
    .description('sign in to a remote server with OAuth, in a browser')
    .argument('<key>', 'its key in the servers setting')
    .option('--no-browser', 'only print the address to open')
    .option('--file', 'keep the tokens in an owner-only file, not in the OS keychain')
    .option('--json', 'print {"url"} to open and then {"message"}, a line each; opens no browser')
    .action(async (key: string, flags: SignInFlags) =>
      (await import('./sign-in.ts')).signInTo(launch(), key, flags),
    );
  program
    .command('sign-out')
    .description("delete a remote server's tokens")
    .argument('<key>', 'its key in the servers setting')
    .action(async (key: string) => (await import('./sign-in.ts')).signOutOf(launch(), key));

  program
    .command('doctor')
    .description('check the home, the settings and the server')
    .action(async () => (await import('./doctor.ts')).doctor(launch()));

  return program;
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}
