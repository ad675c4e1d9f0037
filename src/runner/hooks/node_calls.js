// Says who makes each call. It wraps the layer below fs, net and child_process, which tests do not see.
'use strict';
const { apply } = Reflect;
const { then } = Promise.prototype;
const { captureStackTrace } = Error;
const files = hook.binding('fs');
const { kUsePromises, FSReqCallback } = files;
// The functions of `files` abort on arguments that they do not expect, so the hook calls none.
const fs = require('fs');
const { readvSync, readlinkSync } = fs;

const NOTICE_DESCRIPTOR = 0x7ffffff5;
const NOTICE_SIZE = 8192;
const OPENS_FOR_WRITING = 0o1103;
const MOST_ORIGINS = 16;

// What is in here is allowed, and needs no line.
const privateTemp = hook.file.replace(/[^/]+\/node_modules\/[^/]+$/, 't/');

const isPrivate = (path) => path.slice(0, privateTemp.length) === privateTemp && !path.includes('/..');

const namesReads = fs.existsSync(hook.file.replace(/[^/]+$/, 'reads'));

const place = (notice, path) => readvSync(NOTICE_DESCRIPTOR, [notice, Buffer.from(path + '\0')]);

function write(notice, text) {
  const length = notice.utf8Write(text, 0, NOTICE_SIZE - 1);
  notice[length < NOTICE_SIZE - 8 ? length : 0] = 0;
}

// Unlike a small one, such a buffer is not on the heap that the collector moves.
const ownNotice = Buffer.alloc(NOTICE_SIZE);
const spareNotices = [];
const isInsideTest = place(ownNotice, '') === 1;

const tests = {
  // owners.js fills these in. A test is known by its fields, as a notice has them.
  responsible: () => '',
  running: '',
};
const rest = () => write(ownNotice, tests.running && tests.running + 'runs\x1f');

function setRunning(fields) {
  tests.running = fields;
  rest();
}

// `before` gets the receiver and the arguments, and may return what to do with the result.
function wrap(holder, name, before) {
  const call = holder?.[name];
  if (typeof call !== 'function') return;
  function wrapper(_call, receiver, args) {
    let after, result;
    try {
      after = before(receiver, args);
    } catch {}
    try {
      return (result = apply(call, receiver, args));
    } catch (error) {
      if (error?.stack) captureStackTrace(error, wrapper);
      throw error;
    } finally {
      try {
        after?.(result);
      } catch {}
    }
  }
  const old = Object.getOwnPropertyDescriptor(holder, name);
  const value = new Proxy(call, { apply: wrapper });
  Object.defineProperty(holder, name, { writable: true, configurable: true, ...old, value });
}

// For work that goes on in callbacks of Node's own: where it was asked for, by its path.
const origins = [];

function noteOrigin(given) {
  const path = String(given);
  if (isPrivate(path)) return;
  origins.unshift({ path, test: tests.responsible(), frames: hook.part('frames').calling() });
  origins.length = Math.min(origins.length, MOST_ORIGINS);
}

function describe(path) {
  const test = tests.responsible();
  if (!isPrivate(path)) return test + framesFor(path, test);
  return test === tests.running ? '' : test;
}

function framesFor(path, test) {
  const isOrigin = (origin) =>
    origin.test === test &&
    (path === origin.path || path.startsWith(origin.path.replace(/\/?$/, '/')));
  return hook.part('frames').calling() || origins.find(isOrigin)?.frames || '';
}

function sayNow(text) {
  if (!text) return undefined;
  write(ownNotice, text);
  return rest;
}

// Returns the function to call once the pool has made the call.
function sayForPool(path, call) {
  const text = describe(path);
  if (!text) return undefined;
  const notice = spareNotices.pop() ?? Buffer.alloc(NOTICE_SIZE);
  write(notice, `${text}call=${call}\x1f`);
  place(notice, path);
  return () => {
    notice[0] = 0;
    spareNotices.push(notice);
  };
}

// Node looks the callback up when the call is done. A wrapper around it would show in stacks.
function onLookUp(request, name, done) {
  const value = request[name];
  const restore = () => Object.defineProperty(request, name, { value, writable: true });
  if (done)
    Object.defineProperty(request, name, {
      configurable: true,
      get: () => (done(), restore(), value),
    });
}

function sayFileCall(call, target, args) {
  const last = args[args.length - 1];
  const isAsynchronous = last === kUsePromises || last instanceof FSReqCallback;
  if (typeof target === 'number')
    target = isAsynchronous ? readlinkSync(`/proc/self/fd/${target}`) : '';
  if (!isAsynchronous) return sayNow(describe(String(target)));
  const done = sayForPool(String(target), call);
  if (last !== kUsePromises) return onLookUp(last, 'oncomplete', done);
  return done && ((promise) => (promise ? apply(then, promise, [done, done]) : done()));
}

function sayRead(call, args) {
  const [target] = args;
  if (!namesReads || typeof target === 'number' || String(target).includes('/node_modules/')) return;
  return sayFileCall(call, target, args);
}

function wrapReads() {
  for (const name of 'access existsSync stat lstat readdir readlink readFileUtf8'.split(' '))
    wrap(files, name, (_, args) => sayRead(name, args));
  // These open the file some ticks later.
  wrap(fs, 'createReadStream', (_, [path]) => noteOrigin(path));
}

function wrapFiles() {
  const byFirst =
    'rename ftruncate rmdir rmSync mkdir unlink writeFileUtf8 chmod fchmod chown fchown lchown ' +
    'utimes futimes lutimes mkdtemp';
  const bySecond = 'link symlink copyFile cpSyncOverrideFile cpSyncCopyDir';
  [byFirst, bySecond].forEach((names, index) => {
    for (const name of names.split(' '))
      wrap(files, name, (_, args) => sayFileCall(name, args[index], args));
  });
  for (const name of ['open', 'openFileHandle'])
    wrap(files, name, (_, args) =>
      args[1] & OPENS_FOR_WRITING ? sayFileCall('open', args[0], args) : sayRead('open', args),
    );
  wrap(files.WriteFileJob?.prototype, 'run', (job, [path]) =>
    onLookUp(job, 'ondone', sayForPool(String(path), 'open')),
  );

  for (const holder of [fs, fs.promises]) {
    for (const name of ['rm', 'rmdir', 'createWriteStream'])
      wrap(holder, name, (_, args) => noteOrigin(args[0]));
    wrap(holder, 'cp', (_, [, path]) => noteOrigin(path));
  }
}

function wrapProcesses() {
  const say = () => sayNow(describe(''));
  wrap(hook.binding('spawn_sync'), 'spawn', say);
  wrap(hook.binding('process_wrap').Process.prototype, 'spawn', say);
  wrap(process, '_kill', say);
}

// A socket connects a few ticks after it was asked to. Its handle is asked for its id at once.
function wrapSockets() {
  const made = new WeakMap();
  const note = (handle) =>
    void (made.has(handle) || made.set(handle, hook.part('frames').capture()));
  const say = (handle) => {
    const { calling } = hook.part('frames');
    return sayNow(
      tests.responsible() + (calling() || (made.has(handle) ? calling(made.get(handle)) : '')),
    );
  };
  for (const [name, type] of [
    ['tcp_wrap', 'TCP'],
    ['pipe_wrap', 'Pipe'],
    ['udp_wrap', 'UDP'],
  ]) {
    const { prototype } = hook.binding(name)[type];
    if (type !== 'Pipe') wrap(prototype, 'getAsyncId', note);
    for (const call of ['connect', 'connect6', 'bind', 'bind6', 'listen', 'send', 'send6'])
      wrap(prototype, call, say);
  }
}

wrapFiles();
if (namesReads) wrapReads();
wrapProcesses();
wrapSockets();
return { isInsideTest, tests, setRunning, wrap };
