// A kernel's source with the counts of each line, and beside it the chosen line in detail.

const CONTEXT_LINES = 2, LONGEST_GAP = 12;
const KEYWORDS = "__\\w+__|auto|bool|break|case|char|const|constexpr|continue|do|double|else|extern|float|for|half|if|int|long|" +
  "return|short|size_t|static|struct|switch|template|typename|unsigned|void|volatile|while";
const TOKEN = new RegExp(`(//.*|/\\*.*?(?:\\*/|$))|("(?:\\\\.|[^"\\\\])*"|\\b\\d[\\w.]*)|(\\b(?:${KEYWORDS})\\b)`);

// Splitting puts each of the three groups after the plain text before it.
const colour = (text) =>
  text.split(TOKEN).map((part, i) => part && (i % 4 ? html("span", { class: [, "comment", "literal", "keyword"][i % 4] }, part) : part));

// The lines to show of one file: those with counts, a little around them, and short gaps between.
function shownLines(counted, length) {
  if (!length) return counted;
  const shown = [];
  for (const number of counted) {
    const last = shown.at(-1) ?? -Infinity;
    const from = number - last <= LONGEST_GAP ? last + 1 : Math.max(1, number - CONTEXT_LINES);
    for (let n = from; n <= Math.max(number, Math.min(length, number + CONTEXT_LINES)); n++) shown.push(n);
  }
  return shown;
}

function factsOf(line) {
  const counts = Object.entries(line).filter(([key, value]) => key !== "line" && Number.isInteger(value) && value > 0 &&
    !["used_share", "active_lanes", "operations_per_byte"].includes(key));
  return [
    ...counts.map(([key, value]) => [key.replaceAll("_", " "), value.toLocaleString("en")]),
    ...(line.on_chip ?? []).map((v) => [`${v.name}, in ${v.memory}`, sayBytes(v.bytes)]),
    ...(line.copies ?? []).map((c) => [`${c.name} ${c.direction}`, `${sayBytes(c.bytes)} in ${plural(c.calls, "call")}`]),
    ...(line.intrinsics ?? []).map((i) => [i.name, `${plural(i.elements, "element")} in ${plural(i.calls, "call")}`]),
  ];
}

const drawLine = (kernel, line) => [
  html("h3", {}, line.accesses ? `Line ${line.line}: its costliest warp` : `Line ${line.line}`),
  line.accesses && drawAccesses(line.accesses),
  html("details", { open: line.accesses ? null : "", style: "margin-top: 8px" },
    html("summary", { class: "soft" }, `Every count, over ${plural(kernel.launches, "launch", "es")}`),
    html("dl", { class: "facts" }, factsOf(line).map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]))),
];

const weightOf = (line) =>
  sum(line.accesses, (access) => 1000 * wasteOf(access) + access.cost) + sum(line.copies, (copy) => copy.bytes);

// `place` is a file and a line to start at.
function drawSource(kernel, place) {
  const columns = columnsWithCounts(kernel.lines), rows = new Map();
  const detail = html("div", { class: "card padded" }), body = html("tbody");
  function choose(line) {
    for (const [each, row] of rows) row.classList.toggle("chosen", each === line);
    replace(detail, drawLine(kernel, line));
  }
  const banner = (text) => body.append(html("tr", {}, html("td", { class: "file", colspan: columns.length + 2 }, text)));
  for (const file of new Set([kernel.file, ...kernel.lines.map((line) => line.file)])) {
    const counted = new Map(kernel.lines.filter((line) => line.file === file).map((line) => [line.line, line]));
    const text = report.sources[file];
    banner(text ? file : `${file || "An unknown file"} could not be read; its counts are complete`);
    shownLines([...counted.keys()], text?.length).forEach((number, i, all) => {
      if (text && i > 0 && number > all[i - 1] + 1) banner("⋯");
      const line = counted.get(number), isLive = line && factsOf(line).length > 0;
      const row = html("tr", isLive ? choosable(() => choose(line)) : {},
        html("td", { class: "line" }, number), html("td", { class: "code" }, colour(text?.[number - 1] ?? "")),
        columns.map((column) => countCell(column, line, kernel.launches, kernel)));
      if (isLive) rows.set(line, row);
      body.append(row);
    });
  }
  const live = [...rows.keys()];
  const first = live.find((line) => line.file === place?.file && line.line === place.line && line.line !== kernel.line) ??
    greatest(live, weightOf);
  const listing = html("div", { class: "card scrolls source" },
    html("table", {}, html("thead", {}, html("tr", {}, html("th"), html("th"), columnHeads(columns))), body));
  if (first) {
    choose(first);
    requestAnimationFrame(() => (listing.scrollTop = rows.get(first).offsetTop - listing.clientHeight / 2));
  }
  return html("div", { class: "split" }, listing, first && detail);
}
