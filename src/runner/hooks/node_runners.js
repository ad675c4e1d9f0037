// Learns from each runner when a test begins and ends.
// It listens at properties that a runner sets or reads, since a wrapper would show in a test's stack.
'use strict';
const { relative } = require('path');
const { wrap } = hook.part('calls');

const directory = process.cwd();
const owners = () => hook.part('owners');
const shortPaths = new Map();
function inFile(file, name) {
  if (!shortPaths.has(file)) shortPaths.set(file, relative(directory, file));
  return `${shortPaths.get(file)} > ${name}`;
}
const plain = (value, enumerable = true) => ({
  value,
  enumerable,
  writable: true,
  configurable: true,
});

function quietly(action, ...args) {
  try {
    action(...args);
  } catch {}
}

// Calls `action` for each object that inherits from `prototype`, as it is first given that property.
function onNewProperty(prototype, name, action) {
  Object.defineProperty(prototype, name, {
    configurable: true,
    set(value) {
      Reflect.defineProperty(this, name, plain(value));
      quietly(action, this);
    },
  });
}

function onNextUse(object, name, use, action) {
  const old = Object.getOwnPropertyDescriptor(object, name);
  if (old && !('value' in old)) return;
  function used(value, isThisUse) {
    Object.defineProperty(object, name, plain(value));
    if (isThisUse) quietly(action);
    return value;
  }
  Object.defineProperty(object, name, {
    configurable: true,
    enumerable: old?.enumerable,
    get: () => (use === 'get' ? used(old?.value, true) : old?.value),
    set: (value) => used(value, use === 'set'),
  });
}

function followNodeTest() {
  const { prototype } = require('async_hooks').AsyncResource;
  const { runInAsyncScope } = prototype;
  const tests = new WeakMap();
  const isSuite = (test) => test.constructor.name === 'Suite';

  // Only a test that no other test holds gets a phase. The rerun line tells them apart by that.
  function testOf(test, phase) {
    const names = [];
    for (let each = test; each.parent; each = each.parent) names.unshift(each.name);
    const parent = tests.get(test.parent);
    const [file, name] = [process.argv[1], names.join(' > ')];
    const details = { scope: file, phase: parent ? undefined : phase, parent };
    return owners().newTest('node', file ? inFile(file, name) : name, details);
  }

  function ownerOfHook(testHook) {
    const { hookType, parentTest } = testHook;
    if (!hookType?.endsWith('Each')) return tests.get(parentTest) ?? owners().NO_TEST;
    const test = hooked.get(testHook.getRunArgs().ctx);
    return test ? testOf(test, hookType === 'beforeEach' ? 'setup' : 'teardown') : owners().NO_TEST;
  }

  // A test's hooks are given the context that its getRunArgs made.
  const hooked = new WeakMap();
  let isPatched = false;
  function patch(test) {
    isPatched = true;
    let base = test;
    while (Object.getPrototypeOf(base) !== prototype) base = Object.getPrototypeOf(base);
    wrap(
      base,
      'postRun',
      (ended) => void (tests.has(ended) && owners().setRunning(tests.get(ended), false)),
    );
    wrap(base, 'getRunArgs', (asking) => (made) => void hooked.set(made.ctx, asking));
  }

  function begin(test) {
    if (test.constructor.name === 'TestHook') return owners().give(test, ownerOfHook(test));
    if (isSuite(test)) return owners().give(test, tests.get(test.parent) ?? owners().NO_TEST);
    tests.set(test, testOf(test, 'call'));
    owners().setRunning(tests.get(test), true);
    return owners().give(test, tests.get(test));
  }

  // The tracer names a file by the process that runs it.
  const isTest = (resource) =>
    'subtests' in resource && 'postRun' in resource && resource.constructor.name !== 'FileTest';
  Object.defineProperty(prototype, 'runInAsyncScope', {
    configurable: true,
    get() {
      if (isTest(this) && !isPatched) quietly(patch, this);
      if (isTest(this) && (this.parent || this.parentTest || this.hookType)) quietly(begin, this);
      return runInAsyncScope;
    },
    set(value) {
      Object.defineProperty(this, 'runInAsyncScope', plain(value));
    },
  });
}

const MOCHA_PHASES = { '"before each"': 'setup', '"after each"': 'teardown' };
const MOCHA_ENDINGS = new Set(['pass', 'fail', 'pending', 'retry', 'hook end', 'end']);

function followMocha(runner) {
  if (typeof runner.hookDown !== 'function') return;
  const { NO_TEST, newTest, setRunning, enter, running } = owners();
  const nameOf = (test) => (test.file ? inFile(test.file, test.fullTitle()) : test.fullTitle());
  let test, context;

  // Mocha calls this just before a test or a hook.
  function begin(runnable) {
    if (!runnable) return;
    const phase = runnable.type !== 'test' && MOCHA_PHASES[/^"[^"]*"/.exec(runnable.title)];
    const subject = runnable.type === 'test' ? runnable : phase && runner.test;
    if (test) setRunning(test, false);
    test = subject
      ? newTest('mocha', nameOf(subject), { phase: subject === runnable ? 'call' : phase })
      : undefined;
    if (test) setRunning(test, true);
    enter(test ?? NO_TEST);
  }

  wrap(runner, 'emit', (_, { 0: event, 1: subject }) => {
    if (event === 'start' && running.size > 0) runner = undefined; // a test of a mocha plugin runs it
    if (!runner) return undefined;
    if (event === 'suite' && !context) {
      for (context = subject.ctx; !Object.hasOwn(context, 'runnable');)
        context = Object.getPrototypeOf(context);
      wrap(
        context,
        'runnable',
        (_self, args) => void (args[0] === runner.currentRunnable && begin(args[0])),
      );
    }
    if (MOCHA_ENDINGS.has(event)) {
      if (test) setRunning(test, false);
      enter(undefined);
    }
    return undefined;
  });
}

function followJestEnvironment(environment) {
  const { NO_TEST, newTest, setRunning, enter, within } = owners();
  const started = new Map();

  function testOf(test, phase) {
    const names = [];
    for (let each = test; each.parent; each = each.parent) names.unshift(each.name);
    const { testPath } = environment.global[Symbol.for('$$jest-matchers-object')].state;
    return newTest('jest', inFile(testPath, names.join(' ')), { phase });
  }

  function begin(test) {
    if (!started.has(test)) started.set(test, testOf(test, 'call'));
    setRunning(started.get(test), true);
    return started.get(test);
  }

  // Before jest 30, these start ahead of their events.
  function wrapConcurrent(block) {
    for (const child of block.children) {
      if (child.children) wrapConcurrent(child);
      else if (child.concurrent)
        child.fn = new Proxy(child.fn, {
          apply: (...call) => within(begin(child), () => Reflect.apply(...call)),
        });
    }
  }

  function ownerOfHook({ type }) {
    const serial = [...started.keys()].filter((test) => !test.concurrent);
    const [test, other] = serial.length > 0 ? serial : started.keys();
    return type.endsWith('Each') && test && !other
      ? testOf(test, type === 'beforeEach' ? 'setup' : 'teardown')
      : NO_TEST;
  }

  function handle({ name, test, hook: jestHook }, state) {
    if (name === 'run_start') wrapConcurrent(state.rootDescribeBlock);
    if (name === 'test_start') begin(test);
    if (name === 'test_fn_start') onNextUse(test, 'fn', 'get', () => enter(started.get(test)));
    if (name === 'hook_start') onNextUse(jestHook, 'fn', 'get', () => enter(ownerOfHook(jestHook)));
    if (/^test_(done|skip|todo)$/.test(name) && started.has(test)) {
      setRunning(started.get(test), false);
      started.delete(test);
    }
  }

  const own = environment.handleTestEvent;
  const handleBoth = (...args) => (quietly(handle, ...args), own?.apply(environment, args));
  Object.defineProperty(environment, 'handleTestEvent', plain(handleBoth, false));
}

// jest loads the class of a file's environment, which then makes a context.
const followed = new WeakSet();
function findJestEnvironments() {
  const once = (object, action) =>
    void (followed.has(object) || (followed.add(object), action(object)));
  for (const file of Object.keys(require.cache)) {
    const exported = file.includes('environment') && require.cache[file]?.exports;
    const prototype = (exported?.default ?? exported)?.prototype;
    if (prototype && Object.hasOwn(prototype, 'getVmContext'))
      once(prototype, () =>
        wrap(prototype, 'getVmContext', (environment) => once(environment, followJestEnvironment)),
      );
  }
}

function followVitestState(state) {
  const { newTest, setRunning, enter } = owners();
  const started = new Map();
  let { current } = state;

  function begin(task) {
    const names = [];
    for (let each = task; each && each !== task.file && !each.filepath; each = each.suite)
      if (each.name) names.unshift(each.name);
    started.set(task, newTest('vitest', [task.file.name, ...names].join(' > ')));
    setRunning(started.get(task), true);
    enter(started.get(task));
  }

  function change(task) {
    for (const [each, test] of started) {
      if (each.result?.duration === undefined && !/^(skip|todo)$/.test(each.result?.state))
        continue;
      setRunning(test, false);
      started.delete(each);
    }
    // The function that runs one test sets its result first, after an await of its own.
    if (task && task.type !== 'suite') onNextUse(task, 'result', 'set', () => begin(task));
  }

  Object.defineProperty(state, 'current', {
    configurable: true,
    enumerable: true,
    get: () => current,
    set: (task) => quietly(change, (current = task)),
  });
}

let lastContext;
function followVitest() {
  // In its vm pools no formatter of stacks has the maps.
  wrap(require('vm'), 'runInContext', (_, [code, , { filename }]) => {
    if (!filename.includes('/node_modules/')) hook.compiled.set(filename, code);
  });
  let last;
  owners().atEachStep(() => {
    const state = lastContext?.__vitest_worker__ ?? globalThis.__vitest_worker__;
    if (state === last || !state) return;
    last = state;
    if (!followed.has(state)) quietly(followVitestState, state);
    followed.add(state);
  });
}

function followAva(runner) {
  const { newTest, setRunning, within } = owners();
  delete Object.prototype.checkSelectedByLineNumbers;
  const { runTest } = runner;
  runner.runTest = function (task, ...rest) {
    const test = newTest('ava', inFile(runner.file, task.title));
    const end = () => setRunning(test, false);
    setRunning(test, true);
    const result = within(test, () => runTest.call(this, task, ...rest));
    result.then(end, end);
    return result;
  };
}

// A worker that is given options of its own does not get NODE_OPTIONS as Node first saw it.
function passHookToWorkers() {
  const threads = require('worker_threads');
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, options, ...rest], target) {
      const execArgv = Array.isArray(options?.execArgv) && [
        `--require=${hook.file}`,
        ...options.execArgv,
      ];
      return Reflect.construct(
        Worker,
        [file, execArgv ? { ...options, execArgv } : options, ...rest],
        target,
      );
    },
  });
}

const script = process.argv[1] ?? '';
const isThread = process.abort.disabled === true;
const isVitestWorker = Boolean(process.env.VITEST) && (isThread || Boolean(process.send));

followNodeTest();
onNewProperty(require('events').prototype, '_eventListeners', followMocha);
wrap(require('vm'), 'createContext', () => {
  if (process.env.JEST_WORKER_ID) findJestEnvironments();
  return isVitestWorker ? (context) => void (lastContext = context) : undefined;
});
if (isVitestWorker) followVitest();
if (
  isThread
    ? require('worker_threads').workerData?.options?.projectDir
    : script.endsWith('/ava/lib/worker/base.js')
)
  onNewProperty(Object.prototype, 'checkSelectedByLineNumbers', followAva);
if (/\b(ava|vitest)\b/.test(script)) passHookToWorkers();
return true;
