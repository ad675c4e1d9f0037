// Node loads this by way of NODE_OPTIONS. It removes every sign of that, and loads the other parts.
// An error here would stop the program, so this file keeps to syntax that any version knows.
'use strict';
const fs = require('fs');
const vm = require('vm');

const OLDEST_MAJOR = 18;

function restoreEnvironment() {
  const saved = process.env.UNSCATHED_SAVED;
  delete process.env.UNSCATHED_SAVED;
  if (saved === 'NODE_OPTIONS') delete process.env.NODE_OPTIONS;
  else if (saved) process.env.NODE_OPTIONS = saved.slice('NODE_OPTIONS='.length);
}

function forgetThisFile() {
  const isThis = (word) => word.endsWith(__filename);
  const paths = module.constructor._pathCache;
  delete require.cache[__filename];
  for (const key of Object.keys(paths)) if (isThis(paths[key])) delete paths[key];
  const at = process.execArgv.findIndex(isThis);
  const length = process.execArgv[at] === __filename ? 2 : 1;
  if (at >= 0) process.execArgv.splice(at + 1 - length, length);
  const preloads = (process._preload_modules || []).filter((word) => !isThis(word));
  Object.defineProperty(process, '_preload_modules', { value: preloads });
}

// With --pending-deprecation, process.binding would warn.
function binding(name) {
  const before = Object.getOwnPropertyDescriptor(process, 'noDeprecation');
  Object.defineProperty(process, 'noDeprecation', { value: true, configurable: true });
  try {
    return process.binding(name);
  } finally {
    if (before) Object.defineProperty(process, 'noDeprecation', before);
    else delete process.noDeprecation;
  }
}

// A test may replace any function of fs, so the texts are read now. Each is compiled at first use.
const texts = {};
const parts = {};
const hook = { part, binding, file: __filename, readFile: fs.readFileSync, compiled: new Map() };

function part(name) {
  if (!parts[name]) {
    // Runners and coverage tools pass over a file with such a name.
    const options = { filename: `node:internal/unscathed/${name}` };
    parts[name] = vm.compileFunction(texts[name], ['require', 'hook'], options)(require, hook);
  }
  return parts[name];
}

try {
  restoreEnvironment();
  forgetThisFile();
  const isLoaded = Symbol.for('unscathed');
  if (parseInt(process.versions.node, 10) >= OLDEST_MAJOR && !binding('fs')[isLoaded]) {
    Object.defineProperty(binding('fs'), isLoaded, { value: true });
    for (const name of ['calls', 'frames', 'owners', 'runners'])
      texts[name] = fs.readFileSync(`${__dirname}/${name}.js`, 'utf8');
    if (!part('calls').isInsideTest) part('runners');
  }
} catch (error) {
  // It costs only names.
}
