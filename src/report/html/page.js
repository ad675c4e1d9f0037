"use strict";

// Text from the run enters the page only as text nodes and attribute values, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const filter = document.getElementById("filter");

const PAGE_SIZE = 200;
const MOST_COLUMNS = 40;
const MARKS_PER_TRACK = 200;
const DEEPEST_INDENT = 16;
const STANDINGS = ["allowed", "known", "escape"];
const COLORS = {allowed: "allowed", known: "doubtful", escape: "bad"};

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== undefined));
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const standingOf = (effect) => effect.known ? "known" : effect.escape ? "escape" : "allowed";

function matches(...texts) {
  const wanted = filter.value.trim().toLowerCase();
  return !wanted || texts.some((text) => text?.toLowerCase().includes(wanted));
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Only what has been asked for is in the document, so that a huge run stays quick.
function paged(items, render, list = element("div"), frame = list) {
  if (items.length === 0) return element("p", "faint", filter.value ? "Nothing matches." : "None.");
  const more = element("button", "more");
  let shown = 0;
  more.onclick = () => {
    list.append(...items.slice(shown, shown + PAGE_SIZE).map(render));
    shown += PAGE_SIZE;
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    if (shown >= items.length) more.remove();
  };
  const whole = element("div", "", frame, more);
  more.onclick();
  return whole;
}

function facts(pairs, list = element("dl")) {
  for (const [label, value] of pairs)
    if (value !== undefined) list.append(element("dt", "", label), element("dd", "", value));
  return list;
}

function foldable(title, makeBody, isOpen) {
  const box = element("details", "", element("summary", "", ...title));
  box.ontoggle = () => box.childElementCount === 1 && box.append(makeBody());
  box.open = isOpen;
  if (isOpen) box.ontoggle();
  return box;
}

// Escapes

const matchingEscapes = () =>
  data.escapes.filter((escape) =>
    matches(escape.target, escape.test, escape.at, escape.by, escape.mutant));

function describeEscape(escape) {
  return facts([
    [escape.known ? "known" : "escape", `${escape.target} ${escape.happened}`],
    ["mutant", escape.mutant], ["test", escape.test], ["at", escape.at], ["by", escape.by],
    ["accept", escape.accept],
  ]);
}

function escapesBy(keyOf, gistOf) {
  const groups = [...groupBy(matchingEscapes(), keyOf)];
  return paged(groups, ([key, escapes]) => {
    const [worst] = escapes;
    const title = [
      element("code", worst.known ? "doubtful" : "bad", key),
      gistOf(worst),
      element("span", "faint", counted(escapes.length, worst.known ? "known escape" : "escape")),
    ];
    return foldable(title, () => paged(escapes, describeEscape), groups.length <= 5);
  });
}

const byTarget = () => escapesBy((escape) => escape.target, (worst) => worst.happened);
const byTest = () => escapesBy((escape) => escape.test ?? "(outside any test)", () => "");

// Inputs

const describeInput = (input) => facts([
  ["input", `${input.target} ${input.happened}`],
  ["made by", input.made_by], ["test", input.test], ["at", input.at], ["by", input.by],
]);

function inputs() {
  const matching = data.inputs.filter((input) =>
    matches(input.target, input.test, input.made_by, input.at, input.by));
  const groups = [...groupBy(matching, (input) => input.target)];
  return paged(groups, ([target, members]) => foldable(
    [element("code", "doubtful", target), members[0].happened,
      element("span", "faint", counted(members.length, "input"))],
    () => paged(members, describeInput), groups.length <= 5));
}

// Processes

const commandsById = new Map(data.commands.map((command) => [command.id, command]));
const effectsByCommand = groupBy(data.effects, (effect) => effect.command);
const duration = data.seconds || 1;
const fractionOf = (seconds) => Math.min(Math.max(seconds / duration, 0), 1);

// Parents before their children. A command that exec'd another lasts as long as that one.
function layOutTree() {
  const children = groupBy(data.commands, (command) =>
    commandsById.has(command.parent) && command.parent < command.id ? command.parent : null);
  const rows = [];
  const pending = (children.get(null) ?? []).map((command) => ({command, depth: 0})).reverse();
  while (pending.length > 0) {
    const row = pending.pop();
    rows.push(row);
    for (const command of (children.get(row.command.id) ?? []).reverse())
      pending.push({command, depth: row.depth + 1, parent: row});
    children.delete(row.command.id);
  }
  for (const row of [...rows].reverse()) {
    row.ended = row.command.ended ?? row.ended ?? row.command.began;
    if (row.parent) row.parent.ended = Math.max(row.parent.ended ?? 0, row.ended ?? 0);
  }
  return rows;
}

function placed(className, from, to) {
  const shape = element("span", className);
  shape.style.left = `${100 * fractionOf(from)}%`;
  if (to !== undefined) shape.style.width = `${100 * (fractionOf(to) - fractionOf(from))}%`;
  return shape;
}

// Effects that fall together get one mark, that of the worst.
function mark(effects) {
  const rank = (effect) => STANDINGS.indexOf(standingOf(effect));
  const worst = effects.reduce((left, right) => rank(right) > rank(left) ? right : left);
  const shape = placed(`mark ${COLORS[standingOf(worst)]}`, worst.at ?? 0);
  shape.style.zIndex = rank(worst);
  shape.title = `${worst.op} ${worst.target}` +
    (effects.length > 1 ? ` and ${effects.length - 1} more` : "");
  return shape;
}

function describeProcess({command, depth, ended}, effects) {
  const note = command.outcome === "ran" ? "" : `(${command.outcome}) `;
  const name = element("code", "", note + command.words);
  name.style.paddingLeft = `${Math.min(depth, DEEPEST_INDENT)}em`;
  name.title = command.test ? `${command.words}\nin ${command.test}` : command.words;
  const spots = groupBy(effects, (effect) => Math.floor(fractionOf(effect.at ?? 0) * MARKS_PER_TRACK));
  const bar = placed("bar", command.began ?? 0, ended ?? 0);
  return element("div", "process", name, element("div", "track", bar, ...[...spots.values()].map(mark)));
}

function processes() {
  const rows = layOutTree();
  for (const row of [...rows].reverse()) {
    const {id, words, test} = row.command;
    const isNamed = matches(words, test);
    row.effects = (effectsByCommand.get(id) ?? [])
      .filter((effect) => isNamed || matches(effect.target, effect.test));
    row.isShown ||= isNamed || row.effects.length > 0;
    if (row.isShown && row.parent) row.parent.isShown = true;
  }
  const legend = STANDINGS.map((name) => element("span", COLORS[name], `\u25ae ${name}\u2003`));
  const ticks = [0, 1, 2, 3, 4].map((i) => element("span", "", `${+(duration * i / 4).toPrecision(3)} s`));
  return element("div", "",
    element("div", "process faint", element("div", "", ...legend), element("div", "axis", ...ticks)),
    paged(rows.filter((row) => row.isShown), (row) => describeProcess(row, row.effects)));
}

// Lists

function allEffects() {
  const effects = data.effects.filter((effect) =>
    matches(effect.target, effect.test, effect.op, commandsById.get(effect.command)?.words));
  return paged(effects, (effect) => element("div", "line effect",
    element("code", COLORS[standingOf(effect)], standingOf(effect)),
    ...[effect.op, effect.outcome, effect.target].map((text) => element("code", "", text)),
    element("code", "faint", effect.test)));
}

function contents() {
  const colors = {"+": "good", "-": "bad", "@": "faint"};
  return paged(data.changes.filter((change) => matches(change.target)), (change) =>
    foldable([element("code", "", change.target)], () => element("pre", "",
      ...change.lines.map((line) => element("span", colors[line[0]], `${line}\n`))), false));
}

const lines = (texts) => () =>
  paged(texts.filter((text) => matches(text)), (text) => element("div", "line", element("code", "", text)));

// The grid of a survey

function describeMutant(mutant, escapes, targets) {
  const byColumn = groupBy(escapes, (escape) => escape.target);
  const cells = targets.map((target) => {
    const [worst] = byColumn.get(target) ?? [];
    const cell = element("td", "cell bad", worst && "\u25cf");
    if (worst) cell.title = `${target} ${worst.happened}`;
    return cell;
  });
  return element("tr", "",
    element("th", "", mutant.name, " ", element("code", "faint", mutant.file)),
    element("td", mutant.verdict === "killed" ? "good" : "doubtful", mutant.verdict), ...cells);
}

function grid() {
  const escapes = matchingEscapes().filter((escape) => escape.mutant !== undefined);
  const byMutant = groupBy(escapes, (escape) => escape.mutant);
  const allTargets = [...new Set(escapes.map((escape) => escape.target))];
  const targets = allTargets.slice(0, MOST_COLUMNS);
  const mutants = data.mutants.filter((mutant) =>
    byMutant.has(mutant.name) || matches(mutant.name, mutant.file, mutant.verdict));
  const head = element("tr", "", element("th", "faint", "mutant"), element("th", "faint", "verdict"),
    ...targets.map((target) => element("th", "", element("code", "", target))));
  const body = element("tbody");
  const table = element("div", "grid", element("table", "", element("thead", "", head), body));
  const rest = allTargets.length - targets.length;
  return element("div", "",
    paged(mutants, (mutant) => describeMutant(mutant, byMutant.get(mutant.name) ?? [], targets), body, table),
    rest > 0 ? element("p", "faint", `${counted(rest, "more target")}: narrow them with the filter.`) : "");
}

// Each mutant in its source

const CONTEXT_LINES = 3;
const linesOf = new Map(data.sources.map((each) => [each.file, (each.source ?? "").split(/\r?\n/)]));

// Columns count UTF-16 units, as strings do here.
function describeEdit({file, location, replacement}) {
  const all = linesOf.get(file);
  if (!all || !location) return element("p", "faint", "The survey does not have this source.");
  const {start, end} = location;
  const numbered = (from, to, sign, lines = all.slice(from - 1, to)) =>
    lines.map((line, index) => `${String(from + index).padStart(5)} ${sign} ${line}\n`).join("");
  const mutated = (all[start.line - 1] ?? "").slice(0, start.column - 1) + replacement +
    (all[end.line - 1] ?? "").slice(end.column - 1);
  return element("pre", "", element("span", "faint", `${file}\n`),
    numbered(Math.max(1, start.line - CONTEXT_LINES), start.line - 1, " "),
    element("del", "", numbered(start.line, end.line, "-")),
    element("ins", "", numbered(start.line, end.line, "+", mutated.split(/\r?\n/))),
    numbered(end.line + 1, end.line + CONTEXT_LINES, " "));
}

function inSource() {
  const byMutant = groupBy(data.escapes, (escape) => escape.mutant);
  const harm = (mutant) => byMutant.get(mutant.name) ?? [];
  const rank = (mutant) =>
    harm(mutant).length > 0 ? 0 : {killed: 2, "not-covered": 3}[mutant.verdict] ?? 1;
  const mutants = data.mutants.filter((mutant) => matches(mutant.name, mutant.file, mutant.outcome));
  return paged(mutants.sort((left, right) => rank(left) - rank(right)), (mutant) =>
    element("div", "line", element("code", "", mutant.name), " ",
      element("span", mutant.verdict === "killed" ? "good" : "doubtful", mutant.outcome),
      ...harm(mutant).slice(0, CONTEXT_LINES).map((escape) =>
        element("div", "bad", `${escape.test ?? "(unknown)"}: ${escape.target} ${escape.happened}`)),
      ...mutant.edits.map(describeEdit)));
}

// The page. The address's fragment names the view, so that a link can lead to one.

const views = [
  {id: "mutants", label: "Mutants", items: data.mutants, render: grid},
  {id: "source", label: "In the source", items: data.mutants, render: inSource},
  {id: "targets", label: "By target", items: data.escapes, render: byTarget},
  {id: "tests", label: "By test", items: data.escapes, render: byTest},
  {id: "gaps", label: "Gaps", items: data.gaps, render: lines(data.gaps)},
  {id: "inputs", label: "Inputs", items: data.inputs, render: inputs},
  {id: "processes", label: "Processes", items: data.commands, render: processes},
  {id: "effects", label: "All effects", items: data.effects, render: allEffects},
  {id: "gone", label: "Gone", items: data.gone, render: lines(data.gone)},
  {id: "contents", label: "Contents", items: data.changes, render: contents},
].filter((view) => view.items.length > 0);

function show() {
  const current = views.find((view) => `#${view.id}` === location.hash) ?? views[0];
  for (const view of views) view.button.setAttribute("aria-pressed", view === current);
  document.getElementById("view").replaceChildren(current?.render() ?? "");
}

for (const view of views) {
  view.button = element("button", "", view.label);
  view.button.onclick = () => { location.hash = view.id; };
  document.getElementById("views").append(view.button);
}
document.title = `unscathed: ${data.headline}`;
Object.assign(document.getElementById("headline"), {textContent: data.headline, className: data.grade});
facts([
  ["command", data.command], ["mode", data.mode], ["root", data.root], ["started", data.started],
  ["size", data.commands.length === 0 ? undefined :
    `${counted(data.commands.length, "command")}, ${counted(data.effects.length, "effect")}, ${data.seconds} s`],
], document.getElementById("facts"));
filter.oninput = window.onhashchange = show;
show();
