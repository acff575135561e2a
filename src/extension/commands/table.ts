export interface CommandSpec {
  title: string;
  /** The name of a codicon, for commands that a menu shows as a button. */
  icon?: string;
  /** False for a command that makes sense only on a row of a view. */
  inPalette?: false;
}

/** Every command. The manifest's list is generated from this, and each must have a handler. */
export const COMMANDS = {
  'toolgate.startServer': { title: 'Start Server', icon: 'debug-start' },
  'toolgate.stopServer': { title: 'Stop Server', icon: 'debug-stop' },
  'toolgate.restartServer': { title: 'Restart Server', icon: 'debug-restart' },
  'toolgate.showLog': { title: 'Show Server Log', icon: 'output' },
  'toolgate.tcpConnect': { title: 'Test TCP Connection (tcp_connect)', icon: 'play' },
  'toolgate.httpRequest': { title: 'Send HTTP Request (http_request)', icon: 'play' },
  'toolgate.clearCache': { title: 'Clear Cache', icon: 'clear-all' },
  'toolgate.copyClientEntry': { title: 'Copy Client Entry', icon: 'copy' },
  'toolgate.setSecret': { title: 'Set Secret', icon: 'key' },
  'toolgate.deleteSecret': { title: 'Delete Secret' },
  'toolgate.openSettings': { title: 'Open Settings', icon: 'gear' },
  'toolgate.openCall': { title: 'Open Call', inPalette: false },
  'toolgate.openSchema': { title: 'Open Schema', icon: 'json', inPalette: false },
  'toolgate.switchTool': { title: 'Switch On or Off', inPalette: false },
  'toolgate.showOlderCalls': { title: 'Show Older Calls', inPalette: false },
} as const satisfies Record<string, CommandSpec>;

export type CommandId = keyof typeof COMMANDS;
