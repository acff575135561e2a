import { SERVE_PORT } from '../../../config/serve.ts';
import { PRODUCT } from '../../../contract/product.ts';
import { isRecord } from '../../../schema/json-schema.ts';
import { URLS, unnested } from './declared.ts';
import type { Entry } from './sources.ts';

/** Our bin, bundle, launcher or package. A folder that only has our name is none of them. */
const OUR_PROGRAM =
  /^toolgate$|(^|[\\/])(\.?bin[\\/]toolgate|toolgate\.(m?js|cmd|exe))$|^(?![\\/~.]|[a-z]:\\)(.*[/:])?mcp-toolgate(\.git)?([@#:].*)?$|mcp-toolgate-[\d.]+\.tgz$/i;
/** Of `toolgate serve`, at whatever address. */
const OUR_TOKEN = /\btoolgate_[\da-f]{64}\b/;
const LOOPBACK = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)/i;

/** Whether an entry leads back here, which would loop. */
export function isOurselves({ name, value }: Entry): boolean {
  if (name.toLowerCase() === PRODUCT.name) return true;
  if (!isRecord(value)) return false;
  if (OUR_TOKEN.test(JSON.stringify(value))) return true;
  const launch = unnested(value);
  const texts = ['command', 'args', ...URLS]
    .map((member) => launch[member])
    .flat()
    .filter((each) => typeof each === 'string');
  if (/[\\/]toolgate$/.test(texts[0] ?? '') && !texts[0]?.includes('://')) return true;
  // A shell's `-c` has the whole command in one word.
  const words = texts.flatMap((text) => text.split(/[\s"';]+/));
  return words.some((word, index) => {
    // As in `--project toolgate`.
    const isOptionValue = word === 'toolgate' && /^--(?!yes$)\w/.test(words[index - 1] ?? '');
    return (
      (OUR_PROGRAM.test(word) && !isOptionValue) || Number(LOOPBACK.exec(word)?.[1]) === SERVE_PORT
    );
  });
}
