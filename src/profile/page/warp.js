// Pictures of one warp's request: over the sectors of global memory, or the banks of shared memory.

const LINE_BYTES = 128, SECTOR_BYTES = 32, BANK_BYTES = 4;
const MARGIN = 52, BYTE = 2.5, ROW = 13, TOP = 16;

// The different addresses that these lanes ask for, in units of `unit` bytes, each with its lanes.
function elementsOf(offsets, unit, first = 0, count = offsets.length) {
  const elements = new Map();
  for (let lane = first; lane < first + count; lane++) {
    if (offsets[lane] === null) continue;
    const at = offsets[lane] - (offsets[lane] % unit);
    elements.set(at, [...(elements.get(at) ?? []), lane]);
  }
  return [...elements];
}

const box = (kind, row, at, bytes, ...children) =>
  svg("rect", { class: kind, x: MARGIN + at * BYTE, y: TOP + row * ROW, width: bytes * BYTE - 0.7, height: ROW - 2, rx: 1 }, children);

function elementBox(kind, row, [at, lanes], bytes) {
  const place = at % LINE_BYTES;
  return [
    box(kind, row, place, bytes, svg("title", {}, `${lanes.length > 1 ? "Lanes" : "Lane"} ${lanes.join(", ")}: byte ${at}`)),
    bytes >= BANK_BYTES &&
      svg("text", { class: "lane", x: MARGIN + (place + bytes / 2) * BYTE - 0.3, y: TOP + row * ROW + 8.2 }, lanes[0]),
  ];
}

function picture(description, ruler, step, labels, shapes) {
  const ticks = Array.from({ length: LINE_BYTES / step }, (_, i) => svg("text", { x: MARGIN + i * step * BYTE, y: 10 }, ruler(i)));
  const names = labels.map((label, row) => svg("text", { x: MARGIN - 6, y: TOP + row * ROW + 9.5, "text-anchor": "end" }, label));
  const size = `0 0 ${MARGIN + LINE_BYTES * BYTE} ${TOP + labels.length * ROW}`;
  return svg("svg", { viewBox: size, role: "img", "aria-label": description }, ticks, names, shapes);
}

function drawSectors({ width, worst_warp: { offsets, cost } }) {
  const elements = elementsOf(offsets, 1);
  const starts = (unit) => elementsOf(offsets, unit).map(([at]) => at);
  const lines = starts(LINE_BYTES).sort((a, b) => a - b), sectors = new Set(starts(SECTOR_BYTES));
  const shapes = lines.map((line, row) =>
    [0, 1, 2, 3].map((i) => box(sectors.has(line + i * SECTOR_BYTES) ? "fetched" : "idle", row, i * SECTOR_BYTES, SECTOR_BYTES)));
  shapes.push(elements.map((element) => elementBox("used", lines.indexOf(element[0] - (element[0] % LINE_BYTES)), element, width)));
  const verdict = `The warp asks for ${elements.length * width} bytes, and moves ${plural(cost, "sector")}: ${cost * SECTOR_BYTES} bytes.`;
  return [
    html("p", { class: "verdict" }, verdict),
    picture(verdict, (i) => `sector ${i}`, SECTOR_BYTES, lines.map((at) => `+${at < 1e6 ? at : sayCount(at)}`), shapes),
    legend(["accent", "used, by this lane"], ["waste-wash", "moved for nothing"]),
    html("p", { class: "soft" }, "Each row is a cache line of 128 bytes."),
  ];
}

// Each element goes in the first wavefront of its group of lanes in which its bank is free.
function wavefrontsOf(offsets, unit, together) {
  const wavefronts = [];
  for (let first = 0; first < offsets.length; first += together) {
    const start = wavefronts.length, depths = new Map();
    for (const element of elementsOf(offsets, unit, first, together)) {
      const bank = element[0] % LINE_BYTES, depth = depths.get(bank) ?? 0;
      depths.set(bank, depth + 1);
      (wavefronts[start + depth] ??= { isLate: depth > 0, elements: [] }).elements.push(element);
    }
  }
  return wavefronts;
}

function drawBanks({ width, worst_warp: { offsets, cost } }) {
  const unit = Math.max(width, BANK_BYTES);
  let wavefronts = wavefrontsOf(offsets, unit, LINE_BYTES / unit);
  // Wide loads take twice the lanes at once where neighbours agree, and the cost tells if these did.
  if (wavefronts.length !== cost) wavefronts = wavefrontsOf(offsets, unit, Math.min(32, (2 * LINE_BYTES) / unit));
  const shapes = wavefronts.map(({ isLate, elements }, row) => [
    Array.from({ length: LINE_BYTES / BANK_BYTES }, (_, bank) => box("idle", row, bank * BANK_BYTES, BANK_BYTES)),
    elements.map((element) => elementBox(isLate ? "late" : "used", row, element, unit)),
  ]);
  const late = wavefronts.filter(({ isLate }) => isLate).length;
  const verdict = `The warp takes ${plural(cost, "wavefront")}, ${late ? `${late} of them for bank conflicts` : "with no bank conflict"}.`;
  return [
    html("p", { class: "verdict" }, verdict),
    picture(verdict, (i) => `bank ${8 * i}`, 8 * BANK_BYTES, wavefronts.map((_, row) => row + 1), shapes),
    legend(["accent", "served at once"], ["waste", "waits for its bank"]),
    html("p", { class: "soft" }, "Each row is a wavefront, in which a bank serves one word."),
  ];
}

const wasteOf = (access) => access.cost - access.least;

function drawAccesses(accesses) {
  const view = html("div");
  const labels = accesses.map((access) => `${access.space} ${access.operation}, ${access.width} B`);
  const buttons = tabs(labels, accesses.indexOf(greatest(accesses, wasteOf)), (i) =>
    replace(view, (accesses[i].space === "global" ? drawSectors : drawBanks)(accesses[i])));
  return [html("div", { class: "buttons" }, buttons), view];
}
