import { listIn, recordIn } from '../../schema/json-value.ts';
import { type ConvertOptions, Unsupported } from '../imported.ts';
import { type Node, textOf } from './document.ts';

/**
 * The address of one operation. `options.server` stands in for the document's servers. `overrides`
 * are the lists that the operation and its path may have of their own.
 */
export function serverOf(document: Node, overrides: unknown[], options: ConvertOptions): string {
  const [usual] = addressesOf(document.servers, options);
  const chosen = addressOf(options.server ?? '') ?? usual;
  const own = overrides.find((servers) => listIn(servers).length > 0);
  const [address = chosen] = addressesOf(own, options, chosen);
  if (!address) throw new Unsupported('The document names no absolute server URL. Give one.');
  // Whoever points the tools at a test server wants none of them left on the real one.
  const keepsOwn =
    !chosen || chosen === usual || new URL(address).origin === new URL(chosen).origin;
  return keepsOwn ? address : chosen;
}

/** Variables are filled in now, so that no agent has a say in the host. */
export function addressesOf(servers: unknown, { variables = {} }: ConvertOptions, base?: string) {
  return listIn(servers).flatMap((server) => {
    const declared = recordIn(recordIn(server).variables);
    const url = textOf(recordIn(server).url).replaceAll(/\{([^{}]+)\}/g, (whole, name: string) => {
      const { default: fallback, enum: options } = recordIn(declared[name]);
      const given = Object.hasOwn(variables, name) ? variables[name] : undefined;
      const value = given ?? fallback ?? listIn(options)[0];
      return value === undefined ? whole : textOf(value);
    });
    return addressOf(url.replace(/^\/\//, 'https://'), base) ?? [];
  });
}

/** With no credentials, query or final slash. */
export function addressOf(text: string, base?: string): string | undefined {
  const url = /[{}]/.test(text) ? null : URL.parse(text, base);
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return url.origin + url.pathname.replace(/\/+$/, '');
}
