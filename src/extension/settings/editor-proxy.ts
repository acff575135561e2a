import { isRecord } from '../../schema/json-schema.ts';
import type { Values } from './user-values.ts';

export const PROXY_SETTINGS = ['http.proxy', 'http.noProxy'];

/**
 * Adds the editor's own proxy settings, which no child process inherits. Ours come first. A value
 * of ours that is malformed is left as it is, so that the server names it.
 */
export function withEditorProxy(values: Values, read: (id: string) => unknown): Values {
  const [proxy, noProxy] = PROXY_SETTINGS.map(read);
  const own = values.network ?? {};
  if (!isRecord(own)) return values;

  const added: Values = {};
  if (!own.proxy && typeof proxy === 'string' && proxy.trim()) added.proxy = proxy.trim();
  if (Array.isArray(noProxy) && noProxy.length > 0)
    added.noProxy = [own.noProxy ?? [], noProxy].flat();
  return Object.keys(added).length > 0 ? { ...values, network: { ...own, ...added } } : values;
}
