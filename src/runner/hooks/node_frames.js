// The calling frames that may be the project's, in the lines of their sources.
'use strict';
const { SourceMap, findSourceMap } = require('module');
const { fileURLToPath, pathToFileURL } = require('url');

const DEEPEST_FRAME = 40;
const MOST_FRAMES = 3;
const described = new Map();
const savedMaps = new Map();

const pathOf = (file) => (file.startsWith('file:') ? fileURLToPath(file) : file);

function capture() {
  const { stackTraceLimit } = Error;
  const formatter = Object.getOwnPropertyDescriptor(Error, 'prepareStackTrace');
  Error.stackTraceLimit = DEEPEST_FRAME;
  Object.defineProperty(Error, 'prepareStackTrace', {
    value: (_, sites) => sites,
    configurable: true,
  });
  try {
    const holder = {};
    Error.captureStackTrace(holder, capture);
    return Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    if (formatter) Object.defineProperty(Error, 'prepareStackTrace', formatter);
    else delete Error.prepareStackTrace;
  }
}

function byMap(map, base, site) {
  const entry = map?.findEntry(site.getLineNumber() - 1, site.getColumnNumber() - 1);
  if (entry?.originalSource === undefined) return undefined;
  const root = map.payload.sourceRoot?.replace(/([^/])$/, '$1/') ?? '';
  return [new URL(root + entry.originalSource, base).href, entry.originalLine + 1];
}

// jest, vitest and ts-node compile in memory, and only their formatter of stacks has the map.
function byFormatter(site) {
  const text = Error.prepareStackTrace?.(new Error(), [site]);
  const [, file, line, column] = /\n\s+at (?:[^(]*\(|async )?(.+):(\d+):(\d+)\)?$/.exec(text) ?? [];
  const isMoved =
    file &&
    (pathOf(file) !== pathOf(site.getFileName()) ||
      +line !== site.getLineNumber() ||
      +column !== site.getColumnNumber());
  return isMoved ? [file, +line] : undefined;
}

function readSavedMap(path) {
  const code = hook.compiled.get(path) ?? hook.readFile(path, 'utf8');
  const link = [...code.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].pop()?.[1];
  if (!link) return [];
  const isInline = link.startsWith('data:');
  const base = isInline ? pathToFileURL(path) : new URL(link, pathToFileURL(path));
  const text = isInline ? Buffer.from(link.split(',')[1], 'base64') : hook.readFile(base);
  return [new SourceMap(JSON.parse(text)), base];
}

function bySavedMap(site) {
  const path = pathOf(site.getFileName());
  if (!savedMaps.has(path)) savedMaps.set(path, attempt(readSavedMap, path) ?? []);
  const [map, base] = savedMaps.get(path);
  return byMap(map, base, site);
}

function byNodesMap(site) {
  const file = site.getFileName();
  return byMap(findSourceMap(file), pathToFileURL(pathOf(file)), site);
}

function attempt(action, argument) {
  try {
    return action(argument);
  } catch {
    return undefined;
  }
}

function describe(site) {
  const [file, line] = attempt(byFormatter, site) ??
    attempt(byNodesMap, site) ??
    attempt(bySavedMap, site) ?? [site.getFileName(), site.getLineNumber()];
  return `file=${attempt(pathOf, file)}\x1fline=${line}\x1ffunction=${site.getFunctionName() ?? ''}\x1f`;
}

let isDescribing = false;

// As a notice has them. A formatter may itself make calls.
function calling(sites) {
  if (isDescribing) return '';
  isDescribing = true;
  try {
    const frames = [];
    for (const site of sites ?? capture()) {
      const file = site.getFileName();
      if (!file || file.startsWith('node:') || file.includes('/node_modules/')) continue;
      const key = `${file}:${site.getLineNumber()}:${site.getColumnNumber()}`;
      if (!described.has(key)) described.set(key, describe(site));
      if (frames.push(described.get(key)) === MOST_FRAMES) break;
    }
    return frames.join('');
  } finally {
    isDescribing = false;
  }
}

return { capture, calling };
