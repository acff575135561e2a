import type { Log } from '../engine/log.ts';
import type { Settings } from '../store/config-file.ts';
import type { Home } from '../store/home.ts';
import { homeStore, type Store } from '../store/store.ts';

/** The store of the service. Nothing of Redis is loaded unless the settings name one. */
export async function storeFor(home: Home, settings: Settings, log: Log): Promise<Store> {
  if (!settings.config.redis.url) return homeStore(home);
  return (await import('./replica.ts')).replicaStore(home, settings, log);
}
