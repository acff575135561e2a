import { messageOf } from '../../contract/failure.ts';
import { PRODUCT } from '../../contract/product.ts';
import type { Log } from '../log.ts';
import type { Disposable } from '../observable.ts';
import { serial } from '../serial.ts';
import type { Launch } from '../server/launch.ts';

/** `vscode.cursor.mcp`, as in https://cursor.com/docs/extension-api. */
export interface CursorMcp {
  registerServer(config: { name: string; server: Launch }): unknown;
  unregisterServer(name: string): unknown;
}

/** Cursor is told of a server, where VS Code asks for one. So each change is sent again. */
export function offerToCursor(
  cursor: CursorMcp,
  currentLaunch: () => Promise<Launch>,
  onLaunchChanged: (listener: () => void) => Disposable,
  log: Pick<Log, 'error'>,
): Disposable {
  const inTurn = serial();
  let registered = false;

  async function register(): Promise<void> {
    const server = await currentLaunch();
    if (registered) await cursor.unregisterServer(PRODUCT.name);
    await cursor.registerServer({ name: PRODUCT.name, server });
    registered = true;
  }

  const update = () =>
    void inTurn(register).catch((error: unknown) =>
      log.error(`The server could not be registered with Cursor: ${messageOf(error)}`),
    );
  update();
  // A closing window does not unregister: the name is the same in those that stay open.
  return onLaunchChanged(update);
}
