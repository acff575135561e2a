/*
 * Loads the built server's files, which are CommonJS, with the bytecode that V8 made of them on an
 * earlier run. That takes a third off the start-up and a first call. Node's own compile cache needs
 * Node 22, and leaves out the functions that are compiled at their first call, which are most.
 */

import { BEFORE_NEW_FLAGS } from './flags-event.ts';

// An `import` of these would first copy all their exports, and load the lazy ones.
const fs = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const paths = process.getBuiltinModule('node:path');
const { cachedDataVersionTag } = process.getBuiltinModule('node:v8');
const { Script } = process.getBuiltinModule('node:vm');
const { crc32 } = process.getBuiltinModule('node:zlib');

interface Module {
  exports: unknown;
}
interface Unkept {
  script: InstanceType<typeof Script>;
  runs: number;
}
type Require = (id: string) => unknown;
type Wrapper = (module: Module, require: Require, filename: string, directory: string) => void;

/** Time for a file's functions to have run, and too little for V8 to have dropped any. */
const KEEP_AFTER_MS = 3000;
/** Each run adds the functions that it used, and no one run uses them all. */
const LEARNING_RUNS = 8;
/** A checksum, and the number of runs. */
const HEADER_BYTES = 8;

/** `join` would run hot enough to start V8's optimiser, whose code adds 4 MB to an idle server. */
const within = (directory: string, name: string) => directory + paths.sep + name;

/** Runs `file`. Each of its siblings must have a name that changes with its content. */
export function loadWithBytecode(file: string): unknown {
  const directory = paths.dirname(file);
  const shelves = paths.join(directory, 'bytecode', runtimeId());
  // The editor's servers have a heap limit, its commands have none and a busy server sets a flag.
  // Bytecode suits one set of flags, so each would spoil the others'.
  const currentShelf = () => `${shelves}-${cachedDataVersionTag().toString(16)}`;
  const requireOther = createRequire(file);
  const modules = new Map<string, Module>();
  const unkept = new Map<string, Unkept>();

  const require: Require = (id) =>
    /^\.\/[\w-]+\.cjs$/.test(id) ? load(paths.basename(id)) : requireOther(id);

  function load(name: string): unknown {
    const known = modules.get(name);
    if (known) return known.exports;
    const module = { exports: {} };
    const filename = within(directory, name);
    const source = fs.readFileSync(filename, 'utf8');
    const stored = readBytecode(within(currentShelf(), name));
    const script = new Script(`(function(module,require,__filename,__dirname){${source}\n})`, {
      filename,
      cachedData: stored?.bytecode,
    });
    const runs = stored && !script.cachedDataRejected ? stored.runs : 0;
    if (runs < LEARNING_RUNS) {
      if (unkept.size === 0) setTimeout(keep, KEEP_AFTER_MS).unref();
      unkept.set(name, { script, runs: runs + 1 });
    }
    modules.set(name, module);
    try {
      (script.runInThisContext() as Wrapper)(module, require, filename, directory);
    } catch (error) {
      modules.delete(name);
      throw error;
    }
    return module.exports;
  }

  function keep(): void {
    try {
      for (const [name, entry] of unkept) writeBytecode(within(currentShelf(), name), entry);
    } catch {
      // An installation that cannot be written to only starts more slowly.
    }
    unkept.clear();
  }

  process.on('exit', keep).on(BEFORE_NEW_FLAGS, keep);
  return load(paths.basename(file));
}

/** Two builds of Electron can share a version of V8, which then may abort on what the other wrote. */
function runtimeId(): string {
  const { arch, platform, versions } = process;
  return `${platform}-${arch}-${crc32(JSON.stringify(versions)).toString(16)}`;
}

/** V8 checks its own version and flags, but would run damaged bytecode. */
function readBytecode(path: string): { runs: number; bytecode: Buffer } | undefined {
  try {
    const stored = fs.readFileSync(path);
    const bytecode = stored.subarray(HEADER_BYTES);
    const isWhole = stored.readUInt32LE(0) === crc32(bytecode);
    return isWhole ? { runs: stored.readUInt32LE(4), bytecode } : undefined;
  } catch {
    return undefined;
  }
}

/** A file that is caught half-written fails its checksum, and is written again. */
function writeBytecode(path: string, { script, runs }: Unkept): void {
  fs.mkdirSync(paths.dirname(path), { recursive: true });
  const bytecode = script.createCachedData();
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32LE(crc32(bytecode), 0);
  header.writeUInt32LE(runs, 4);
  fs.writeFileSync(path, Buffer.concat([header, bytecode]));
}
