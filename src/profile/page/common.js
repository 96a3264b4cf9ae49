// What every part of the page uses. Text from the report only ever becomes text nodes.
"use strict";

const report = JSON.parse(document.getElementById("report").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const replace = (node, ...children) => (node.replaceChildren(), fill(node, {}, children));

// Attributes that make an element answer to the mouse and the keyboard alike.
const choosable = (choose) => ({
  tabindex: 0,
  onclick: choose,
  onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), choose()),
});

const heading = (title, remark) =>
  html("div", { class: "heading" }, html("h2", {}, title), remark && html("span", { class: "soft" }, remark));

const legend = (...entries) =>
  html("div", { class: "legend" },
    entries.map(([colour, text]) => html("span", {}, html("i", { style: `background: var(--${colour})` }), text)));

const bar = (label, share, value, isChosen) => [
  html("span", {}, label),
  html("div", { class: isChosen ? "bar chosen" : "bar", style: `--share: ${100 * share}%` }),
  html("span", { class: "value" }, value),
];

// A row of buttons, of which one is pressed.
function tabs(labels, first, show) {
  const buttons = labels.map((label, i) => html("button", { onclick: () => press(i) }, label));
  function press(chosen) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === chosen));
    show(chosen);
  }
  press(first);
  return buttons;
}

function scaled(number, step, units) {
  let unit = 0;
  for (; number >= 999.5 && unit < units.length - 1; unit++) number /= step;
  return Number(number.toPrecision(3)) + units[unit];
}

const sayCount = (n) => (n < 10000 && Number.isInteger(n) ? String(n) : scaled(n, 1000, ["", "k", "M", "G", "T", "P"]));
const sayBytes = (n) => scaled(n, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
const saySeconds = (s) => scaled(s * 1e9, 1000, [" ns", " µs", " ms", " s"]);
const sayShare = (share) => `${Number((100 * share).toFixed(1))}%`;
const saySides = (sides) => sides.join(" × ").replace(/( × 1)+$/, "");
const plural = (n, word, ending = "s") => `${sayCount(n)} ${word}${n === 1 ? "" : ending}`;
const sum = (items, of) => (items ?? []).reduce((total, item) => total + of(item), 0);
const greatest = (items, of) => items.reduce((best, item) => (of(item) > of(best) ? item : best), items[0]);
const total = (counts, space, what) => sum(["load", "store", "atomic"], (op) => counts[`${space}_${op}_${what}`] ?? 0);

// The columns of the tables. One with no `say` is a count, and is shown for one launch.
const WARP_COLUMNS = [
  { title: "requests", hint: "Requests to global memory, one for each warp", of: (c) => total(c, "global", "requests") },
  { title: "sectors", hint: "32-byte sectors of global memory", of: (c) => total(c, "global", "sectors"),
    wastes: (c) => c.global_excess_sectors > 0.09 * total(c, "global", "sectors") },
  { title: "used", hint: "The share of those bytes that threads asked for", of: (c) => c.used_share, say: sayShare,
    wastes: (c) => c.global_excess_sectors > 0.09 * total(c, "global", "sectors") },
  { title: "wavefronts", hint: "Turns of shared memory", of: (c) => total(c, "shared", "wavefronts") },
  { title: "conflicts", hint: "Wavefronts that bank conflicts add", of: (c) => total(c, "shared", "conflicts"),
    wastes: (c) => total(c, "shared", "conflicts") > 0.09 * total(c, "shared", "wavefronts") },
  { title: "atomics", hint: "Atomic operations, one for each thread", of: (c) => c.atomic_operations,
    wastes: (c) => 2 * c.atomic_collisions > c.atomic_operations },
  { title: "divergent", hint: "Branches at which a warp split", of: (c) => c.divergent_branches,
    wastes: (c) => c.divergent_branches > 0.1 * c.branches },
  { title: "lanes", hint: "Active lanes of 32, over all instructions", of: (c) => c.active_lanes,
    say: (n) => n.toFixed(1), wastes: (c) => c.active_lanes < 29 },
  { title: "flops", hint: "Floating-point operations", of: (c) => c.float_operations + c.double_operations },
];

const bangTotal = (counts, table, list, key) =>
  counts[table] ? sum(Object.values(counts[table]), Number) : sum(counts[list], (item) => item[key]);
const BANG_COLUMNS = [
  { title: "on chip", hint: "Variables in on-chip memory", of: (c) => bangTotal(c, "on_chip_bytes", "on_chip", "bytes"), say: sayBytes },
  { title: "copied", hint: "Bytes that copies move", of: (c) => bangTotal(c, "copied_bytes", "copies", "bytes"), unit: sayBytes },
  { title: "elements", hint: "Elements that intrinsics work on", of: (c) => bangTotal(c, "intrinsic_elements", "intrinsics", "elements") },
];

const columnsWithCounts = (items) =>
  [...WARP_COLUMNS, ...BANG_COLUMNS].filter((column) => items.some((item) => column.of(item) > 0));
const columnHeads = (columns) => columns.map((column) => html("th", { title: column.hint, scope: "col" }, column.title));

// With `whole`, a count also shows its share of that as a bar.
function countCell(column, counts, launches, whole) {
  const value = counts && column.of(counts);
  if (!(value > 0)) return html("td");
  const hasBar = whole && !column.say;
  return html("td", {
    class: [hasBar && "heat", column.wastes?.(counts) && "waste"].filter(Boolean).join(" "),
    style: hasBar ? `--share: ${(100 * value) / column.of(whole)}%` : null,
  }, column.say ? column.say(value) : (column.unit ?? sayCount)(value / launches));
}
