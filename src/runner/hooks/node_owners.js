// Follows which test a callback or an await belongs to.
// AsyncLocalStorage would do, but before Node 24 it gives promises properties that a test can see.
'use strict';
const { createHook, executionAsyncId } = require('async_hooks');
const { promiseHooks } = require('v8');
const calls = hook.part('calls');

const NO_TEST = { fields: 'test=\x1f' };

// A socket or a server may go on to serve other tests, so it belongs to none.
const OWNED_TYPES = new Set([
  'Timeout',
  'Immediate',
  'TickObject',
  'Microtask',
  'FSREQCALLBACK',
  'PROMISE',
]);
const MOST_SPANS = 1 << 20;

// A constructor that returns another object lets a subclass give that object a private field.
class Owned extends function (object) {
  return object;
} {
  #owner;
  constructor(object, owner) {
    super(object);
    this.#owner = owner;
  }
  static ownerOf(object) {
    return #owner in object ? object.#owner : undefined;
  }
}

// Callbacks are known by their ids, which only grow. Each span of ids has one owner.
const spanStarts = [0];
const spanOwners = [undefined];
const givenOwners = new Map();

let lastStart = 0;
let lastOwner;

function noteCallback(id, type) {
  const owner = OWNED_TYPES.has(type) ? current() : undefined;
  if (owner === lastOwner) return;
  spanStarts.push((lastStart = id));
  if (spanOwners.push((lastOwner = owner)) < MOST_SPANS) return;
  spanStarts.splice(1, MOST_SPANS / 2);
  spanOwners.splice(1, MOST_SPANS / 2);
}

function ownerOfSpan(id) {
  let low = 0;
  for (let high = spanStarts.length; high - low > 1;) {
    const middle = (low + high) >> 1;
    if (spanStarts[middle] <= id) low = middle;
    else high = middle;
  }
  return spanOwners[low];
}

const ownerOfCallback = (id) =>
  givenOwners.get(id) ?? (id >= lastStart ? lastOwner : ownerOfSpan(id));

const running = new Set();
let onlyRunning;
let entered, enteredIn;
let onStep;

// The rest of the present callback is this owner's.
function enter(owner) {
  entered = owner;
  enteredIn = executionAsyncId();
}

function current() {
  const id = executionAsyncId();
  return id === enteredIn ? entered : ownerOfCallback(id);
}

function within(owner, action) {
  const before = [entered, enteredIn];
  enter(owner);
  try {
    return action();
  } finally {
    [entered, enteredIn] = before;
  }
}

function notePromise(promise) {
  const owner = current();
  if (owner) new Owned(promise, owner);
}

function onlyInnermost() {
  if (running.size > 100) return NO_TEST;
  const innermost = new Set(running);
  for (const each of running) innermost.delete(each.parent);
  return innermost.size > 1 ? NO_TEST : innermost.values().next().value;
}

function setRunning(test, isRunning) {
  if (isRunning) running.add(test);
  else running.delete(test);
  onlyRunning = running.size > 1 ? onlyInnermost() : running.values().next().value;
  calls.setRunning(onlyRunning?.fields ?? '');
}

const field = (key, value) => `${key}=${String(value).replace(/[\0\x1f]/g, '?')}\x1f`;

function newTest(runner, name, { scope, phase, parent } = {}) {
  const fields =
    field('test', name) + field('runner', runner) + (scope ? field('scope', scope) : '');
  return { fields: fields + (phase ? field('phase', phase) : ''), parent };
}

// Unless something else uses async_hooks, it is kept from marking promises.
function followCallbacks() {
  const real = promiseHooks.createHook;
  const isFirstUser = Object.getOwnPropertySymbols(Promise.resolve()).length === 0;
  if (isFirstUser) promiseHooks.createHook = () => () => {};
  try {
    createHook({ init: noteCallback }).enable();
  } finally {
    promiseHooks.createHook = real;
  }
}

followCallbacks();
promiseHooks.createHook({
  init: notePromise,
  before(promise) {
    enter(Owned.ownerOf(promise));
    onStep?.();
  },
  after() {
    enteredIn = undefined;
  },
});
calls.tests.responsible = () => (current() ?? onlyRunning)?.fields ?? '';

return {
  NO_TEST,
  newTest,
  running,
  setRunning,
  enter,
  within,
  give: (resource, owner) => givenOwners.set(resource.asyncId(), owner),
  atEachStep: (action) => (onStep = action),
};
