import { type CommandSpec, inTitle, onHosted, onRow, onTool, rowAction } from './menus.ts';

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
    inPalette: '!toolgate.paused',
    menus: [inTitle('tools', 'navigation@0', '!toolgate.paused')],
  },
  'toolgate.resume': {
    title: 'Resume All Tools',
    icon: 'debug-continue',
    inPalette: 'toolgate.paused',
    menus: [inTitle('tools', 'navigation@0', 'toolgate.paused')],
  },
  'toolgate.allowOnce': rowAction('Allow Once', 'check', 'approvals', /^waiting/, 1),
  'toolgate.allowForAnHour': rowAction('Allow for an Hour', 'history', 'approvals', /^waiting/, 2),
  'toolgate.allowAlways': rowAction('Always Allow', 'check-all', 'approvals', /^waiting:rule$/, 3),
  'toolgate.deny': rowAction('Deny', 'circle-slash', 'approvals', /^waiting/, 4),
  'toolgate.revoke': rowAction('Revoke', 'close', 'approvals', /^grant$/, 5),
  'toolgate.openApproval': { title: 'Open Waiting Call', inPalette: false },
} as const;

const TOOLS = {
  'toolgate.openSchema': {
    title: 'Open Schema',
    icon: 'json',
    inPalette: false,
    menus: [onRow('tools', /^(tool:|schema$)/, 'inline@2'), onRow('servers', /^tool:/, 'run@2')],
  },
  'toolgate.switchTool': {
    title: 'Switch On or Off',
    inPalette: false,
    menus: onTool('tool'),
  },
  'toolgate.askEveryTime': {
    title: 'Ask Every Time, or Stop Asking',
    inPalette: false,
    menus: onTool('tool'),
  },
} as const;

const IS_IMPORTABLE = String.raw`resourceFilename =~ /\.(http|rest)$|(openapi|swagger).*\.(json|ya?ml)$/i`;
const IN_REPOSITORY = String.raw`resourceScheme =~ /^(file|vscode-remote)$/ && resourceDirname =~ /[\\/]\.toolgate$/`;

const OWN_TOOLS = {
  'toolgate.newTool': {
    title: 'New Tool…',
    icon: 'add',
    menus: [inTitle('tools', 'navigation@1')],
  },
  'toolgate.importTools': {
    title: 'Import Tools from OpenAPI or .http…',
    menus: [
      inTitle('tools', '1_own'),
      { menu: 'explorer/context', when: IS_IMPORTABLE, group: '7_modification@90' },
    ],
  },
  'toolgate.approveToolFile': {
    title: 'Review and Approve Tool File…',
    icon: 'shield',
    menus: [
      ...['inline', 'file'].map((group) => onRow('tools', /^toolFile:waiting$/, group)),
      { menu: 'editor/title', when: IN_REPOSITORY, group: 'navigation' },
    ],
  },
  'toolgate.revokeToolFile': {
    title: 'Revoke Tool File',
    icon: 'close',
    menus: ['inline', 'file'].map((group) => onRow('tools', /^toolFile:approved$/, group)),
  },
  'toolgate.openDefinition': rowAction(
    'Open Definition',
    'go-to-file',
    'tools',
    /^tool:.*:own$|^toolFile:waiting$/,
    3,
  ),
} as const;

const HOSTED = {
  'toolgate.addHosted': {
    title: 'Add Hosted Server…',
    icon: 'add',
    menus: [inTitle('servers', 'navigation@1')],
  },
  'toolgate.importHosted': {
    title: 'Import Servers from Other Clients…',
    icon: 'cloud-download',
    menus: [inTitle('servers', 'navigation@2')],
  },
  'toolgate.reviewHosted': onHosted(
    'Review Held-Back Tools…',
    /:review$|^held:/,
    '1_now@1',
    'diff',
  ),
  'toolgate.signIn': {
    title: 'Sign In to Hosted Server',
    icon: 'sign-in',
    menus: [
      onRow('servers', /^hosted:.*:signIn/, 'inline@0'),
      onRow('servers', /^hosted:on:remote/, '2_account@1'),
    ],
  },
  'toolgate.signOut': onHosted('Sign Out of Hosted Server', /^hosted:\w+:remote/, '2_account@2'),
  'toolgate.restartHosted': onHosted(
    'Restart Hosted Server',
    /^hosted:on/,
    '1_now@2',
    'debug-restart',
  ),
  'toolgate.showHostedLog': onHosted("Show Hosted Server's Log", /^hosted:/, '1_now@3', 'output'),
  'toolgate.switchHosted': onHosted('Enable or Disable Hosted Server', /^hosted:/, '3_setting@1'),
  'toolgate.editHosted': onHosted('Edit Hosted Server', /^hosted:/, '3_setting@2'),
  'toolgate.removeHosted': onHosted('Remove Hosted Server…', /^hosted:/, '3_setting@3'),
} as const;

const ON_RESULT = 'resourceScheme == toolgate-result';

const RUNNING = {
  'toolgate.runTool': {
    title: 'Run Tool…',
    icon: 'play',
    menus: ['inline@1', 'run'].flatMap(onTool),
  },
  'toolgate.runSelection': {
    title: 'Run Selected URL or curl Command',
    menus: [{ menu: 'editor/context', when: 'toolgate.requestSelected', group: 'navigation@90' }],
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
  'toolgate.openClientSettings': rowAction(
    'Open Settings File',
    'go-to-file',
    'clients',
    /^client:/,
    1,
  ),
  'toolgate.connectThisClient': rowAction('Connect', 'plug', 'clients', /^client:(?!current)/, 2),
  'toolgate.disconnectThisClient': rowAction(
    'Disconnect',
    'debug-disconnect',
    'clients',
    /^client:(current|different|disabled)$/,
    3,
  ),
} as const;

const SETTINGS = {
  'toolgate.openSettings': {
    title: 'Open Settings',
    icon: 'gear',
    menus: [inTitle('tools', 'navigation@9')],
  },
  'toolgate.openNativeSettings': { title: 'Open All Settings in the Settings Editor' },
  'toolgate.setSecret': { title: 'Set Secret', icon: 'key' },
  'toolgate.deleteSecret': { title: 'Delete Secret' },
} as const;

const ACTIVITY = {
  'toolgate.openDashboard': {
    title: 'Open Dashboard',
    icon: 'graph',
    menus: [inTitle('audit', 'navigation@4')],
  },
  'toolgate.searchAudit': {
    title: 'Search Audit Log',
    icon: 'search',
    menus: [inTitle('audit', 'navigation@1')],
  },
  'toolgate.filterAudit': {
    title: 'Filter Audit Log',
    icon: 'filter',
    menus: [inTitle('audit', 'navigation@2')],
  },
  'toolgate.clearAuditFilter': {
    title: 'Clear Audit Filter',
    icon: 'close',
    inPalette: 'toolgate.auditFiltered',
    menus: [
      inTitle('audit', 'navigation@0', 'toolgate.auditFiltered'),
      onRow('audit', /^filter$/, 'inline'),
    ],
  },
  'toolgate.exportAudit': {
    title: 'Export Audit Log',
    icon: 'save-as',
    menus: [inTitle('audit', 'navigation@3')],
  },
  'toolgate.openCall': { title: 'Open Call', inPalette: false },
  'toolgate.showOlderCalls': { title: 'Show Older Calls', inPalette: false },
  'toolgate.allowHost': rowAction('Allow This Host', 'unlock', 'audit', /:liftable/, 1),
  'toolgate.copyAsCurl': rowAction('Copy as curl', 'copy', 'audit', /^call:http/, 2),
  'toolgate.runAgain': rowAction('Run Again', 'debug-rerun', 'audit', /^call/, 3),
  'toolgate.clearCache': {
    title: 'Clear Cache',
    icon: 'clear-all',
    menus: [inTitle('cache', 'navigation')],
  },
  'toolgate.evictEntry': rowAction('Evict', 'trash', 'cache', /^entry$/, 1),
  'toolgate.showMoreEntries': { title: 'Show More Entries', inPalette: false },
} as const;

/** Every command. The manifest's commands and menus are generated from this. */
export const COMMANDS = {
  ...SERVER,
  ...HELP,
  ...APPROVALS,
  ...TOOLS,
  ...OWN_TOOLS,
  ...HOSTED,
  ...RUNNING,
  ...CLIENTS,
  ...SETTINGS,
  ...ACTIVITY,
} as const satisfies Record<string, CommandSpec>;

export type CommandId = keyof typeof COMMANDS;
