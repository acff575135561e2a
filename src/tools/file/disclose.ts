import type { Plan } from '../tool.ts';

/** Names the file that will really be read, since a path may be relative or a link. */
export function disclosingFile(doing: string, path: string): Plan['disclose'] {
  return async (context) => {
    const { file } = await (await import('./open.ts')).admit(path, context);
    return { subject: `${doing} ${file.real}` };
  };
}
