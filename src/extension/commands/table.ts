import { inTitle, onRow, type Placement } from './menus.ts';

export interface CommandSpec {
  title: string;
  /** The name of a codicon, for commands that a menu shows as a button. */
  icon?: string;
  /** A condition for the palette. False for a command that makes sense only on a row of a view. */
  inPalette?: false | string;
  menus?: readonly Placement[];
}

const SERVER = {
  'toolgate.startServer': {
    title: 'Start Server',
    icon: 'debug-start',
    menus: [onRow('tools', /^server:(stopped|failed)$/, 'inline@1')],
  },
  'toolgate.stopServer': {
    title: 'Stop Server',
    icon: 'debug-stop',
    menus: [onRow('tools', /^server:(running|starting|recovering)$/, 'inline@2')],
  },
  'toolgate.restartServer': {
    title: 'Restart Server',
    icon: 'debug-restart',
    menus: [onRow('tools', /^server:running$/, 'inline@1')],
  },
  'toolgate.showLog': {
    title: 'Show Server Log',
    icon: 'output',
    menus: [inTitle('tools', 'help@1')],
  },
} as const;

const HELP = {
  'toolgate.getStarted': { title: 'Get Started', menus: [inTitle('tools', 'help@0')] },
  'toolgate.diagnose': { title: 'Show Diagnostics', menus: [inTitle('tools', 'help@2')] },
} as const;

const APPROVALS = {
  'toolgate.pause': {
    title: 'Pause All Tools',
    icon: 'debug-pause',
    inPalette: '!config.toolgate.paused',
    menus: [inTitle('tools', 'navigation@0', '!config.toolgate.paused')],
  },
  'toolgate.resume': {
    title: 'Resume All Tools',
    icon: 'debug-continue',
    inPalette: 'config.toolgate.paused',
    menus: [inTitle('tools', 'navigation@0', 'config.toolgate.paused')],
  },
  'toolgate.allowOnce': answer('Allow Once', 'check', /^waiting/, 1),
  'toolgate.allowForAnHour': answer('Allow for an Hour', 'history', /^waiting/, 2),
  'toolgate.allowAlways': answer('Always Allow', 'check-all', /^waiting:rule$/, 3),
  'toolgate.deny': answer('Deny', 'circle-slash', /^waiting/, 4),
  'toolgate.revoke': answer('Revoke', 'close', /^grant$/, 5),
  'toolgate.openApproval': { title: 'Open Waiting Call', inPalette: false },
} as const;

/** A button on a row of the Approvals view, and in its menu for the keyboard. */
function answer(title: string, icon: string, row: RegExp, place: number): CommandSpec {
  const menus = ['inline', 'answer'].map((group) => onRow('approvals', row, `${group}@${place}`));
  return { title, icon, inPalette: false, menus };
}

const TOOLS = {
  'toolgate.openSchema': {
    title: 'Open Schema',
    icon: 'json',
    inPalette: false,
    menus: [onRow('tools', /^(tool:|schema$)/, 'inline@2')],
  },
  'toolgate.switchTool': {
    title: 'Switch On or Off',
    inPalette: false,
    menus: [onRow('tools', /^tool:/, 'tool')],
  },
  'toolgate.askEveryTime': {
    title: 'Ask Every Time, or Stop Asking',
    inPalette: false,
    menus: [onRow('tools', /^tool:/, 'tool')],
  },
} as const;

const ON_RESULT = 'resourceScheme == toolgate-result';

const RUNNING = {
  'toolgate.runTool': {
    title: 'Run Tool…',
    icon: 'play',
    menus: ['inline@1', 'run'].map((group) => onRow('tools', /^tool:/, group)),
  },
  'toolgate.tcpConnect': { title: 'Test TCP Connection (tcp_connect)' },
  'toolgate.httpRequest': { title: 'Send HTTP Request (http_request)' },
  'toolgate.showResultDetails': {
    title: 'Show Result Details',
    icon: 'info',
    inPalette: ON_RESULT,
    menus: [{ menu: 'editor/title', when: ON_RESULT, group: 'navigation' }],
  },
  'toolgate.saveResult': { title: 'Save Result…', inPalette: ON_RESULT },
} as const;

const CLIENTS = {
  'toolgate.connectClient': {
    title: 'Connect AI Client',
    icon: 'add',
    menus: [inTitle('clients', 'navigation@1')],
  },
  'toolgate.disconnectClient': { title: 'Disconnect AI Client' },
  'toolgate.copyClientEntry': {
    title: 'Copy Client Entry',
    icon: 'copy',
    menus: [inTitle('clients', 'navigation@2')],
  },
  'toolgate.openClientSettings': onClient('Open Settings File', 'go-to-file', /^client:/, 1),
  'toolgate.connectThisClient': onClient('Connect', 'plug', /^client:(?!current)/, 2),
  'toolgate.disconnectThisClient': onClient(
    'Disconnect',
    'debug-disconnect',
    /^client:(current|different|disabled)$/,
    3,
  ),
} as const;

function onClient(title: string, icon: string, row: RegExp, place: number): CommandSpec {
  const menus = ['inline', 'client'].map((group) => onRow('clients', row, `${group}@${place}`));
  return { title, icon, inPalette: false, menus };
}

const SETTINGS = {
  'toolgate.openSettings': {
    title: 'Open Settings',
    icon: 'gear',
    menus: [inTitle('tools', 'navigation@9')],
  },
  'toolgate.setSecret': { title: 'Set Secret', icon: 'key' },
  'toolgate.deleteSecret': { title: 'Delete Secret' },
} as const;

const ACTIVITY = {
  'toolgate.clearCache': {
    title: 'Clear Cache',
    icon: 'clear-all',
    menus: [inTitle('cache', 'navigation')],
  },
  'toolgate.openCall': { title: 'Open Call', inPalette: false },
  'toolgate.showOlderCalls': { title: 'Show Older Calls', inPalette: false },
} as const;

/** Every command. The manifest's commands and menus are generated from this. */
export const COMMANDS = {
  ...SERVER,
  ...HELP,
  ...APPROVALS,
  ...TOOLS,
  ...RUNNING,
  ...CLIENTS,
  ...SETTINGS,
  ...ACTIVITY,
} as const satisfies Record<string, CommandSpec>;

export type CommandId = keyof typeof COMMANDS;
