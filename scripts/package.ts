import { Command, Option } from 'commander';
import { TARGETS, type Target } from './package/targets.ts';
import { type VsixOptions, writeVsix } from './package/vsix.ts';

const ALL = ['universal', ...(Object.keys(TARGETS) as Target[])] as const;

const { target, ...options } = new Command('npm run package --')
  .addOption(
    new Option('--target <name>', 'the platform to pack for')
      .choices([...ALL, 'all'])
      .default('universal'),
  )
  .option('--out <folder>', 'where to write (default: the root if universal, else release/)')
  .option('--repository <url>', "the project's address on GitHub, for the listing and its links")
  .option('--ref <tag>', 'the tag or commit that the links lead to', 'HEAD')
  .parse()
  .opts<Omit<VsixOptions, 'out'> & { target: (typeof ALL)[number] | 'all'; out?: string }>();

const out = options.out ?? (target === 'universal' ? '.' : 'release');
for (const each of target === 'all' ? ALL : [target]) await writeVsix(each, { ...options, out });
