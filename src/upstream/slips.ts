import type { Config } from '../config/schema.ts';
import { slipOf } from '../schema/nearest.ts';
import type { HostedTools } from './tools/adapt.ts';

/**
 * The settings cannot be checked against what a server will offer. So that a misspelt "off" does not
 * leave a tool on, the tool that it may be meant for is set aside.
 */
export function withoutSlips(hosted: HostedTools, taken: string[], config: Config): HostedTools {
  const reported = Object.values(hosted.report).flat();
  const names = reported.map(({ name }) => name);
  const reasons = new Map<string, string>();
  for (const setting of ['tools', 'rateLimits'] as const) {
    for (const key of Object.keys(config[setting])) {
      const meant = !names.includes(key) && !taken.includes(key) && slipOf(key, names);
      if (!meant || Object.hasOwn(config[setting], meant)) continue;
      reasons.set(meant, `The setting ${setting}.${key} names no tool, and may be meant for it.`);
    }
  }
  for (const tool of reported) {
    const reason = tool.standing === 'accepted' && reasons.get(tool.name);
    if (reason) Object.assign(tool, { standing: 'unusable', reason });
  }
  return { ...hosted, tools: hosted.tools.filter(({ name }) => !reasons.has(name)) };
}
