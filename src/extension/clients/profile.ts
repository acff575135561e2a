import { window } from 'vscode';
import type { Config } from '../../config/schema.ts';
import { inert, oneLine } from '../../contract/text.ts';
import type { Access } from './entry.ts';

/** Asks only if there is a choice. What the client has now comes first. Undefined if cancelled. */
export async function askProfile(
  profiles: Config['profiles'],
  client: string,
  current?: string,
): Promise<Access | undefined> {
  if (Object.keys(profiles).length === 0) return { profile: current };
  const items = [
    { label: '$(globe) Everything', description: 'no profile', profile: undefined },
    ...Object.entries(profiles).map(([profile, { servers = [], tools = [] }]) => ({
      label: `$(filter) ${inert(oneLine(profile))}`,
      description: inert(oneLine([...servers, ...tools].join(', '))),
      profile,
    })),
  ].sort((a, b) => Number(b.profile === current) - Number(a.profile === current));
  return window.showQuickPick(items, { placeHolder: `The profile for ${client}` });
}
