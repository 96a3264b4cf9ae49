// The model of the card: the roofline, what bounds the chosen kernel, and its occupancy.

const LIMITS = { memory: "Device memory", arithmetic: "Arithmetic", L1: "L1 and shared memory", L2: "Stores to L2", issue: "Issuing instructions" };
const PLOT = { left: 62, right: 700, top: 14, bottom: 270 };

const sayRate = (rate, unit) => scaled(rate, 1000, [" ", " k", " M", " G", " T"]) + unit;
const isPlotted = ({ model }) => model?.operations_per_memory_byte > 0 && model.most_operations_per_second > 0;

// A logarithmic axis over whole powers of ten.
function axis(values, from, to) {
  const low = Math.floor(Math.log10(Math.min(...values))), high = Math.ceil(Math.log10(Math.max(...values)));
  const place = (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from);
  const ticks = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
  return Object.assign(place, { ticks, least: ticks[0], most: ticks.at(-1) });
}

function drawRoofline(chosen, choose) {
  const { card } = report, kernels = report.kernels.filter(isPlotted), bandwidth = card.memory_bytes_per_second;
  const x = axis([0.1, 100, ...kernels.map((k) => k.model.operations_per_memory_byte)], PLOT.left, PLOT.right);
  const y = axis([x.least * bandwidth, 1.2 * card.float_operations_per_second, ...kernels.map((k) => k.model.most_operations_per_second)],
    PLOT.bottom, PLOT.top);
  const roof = (peak, kind, name) => {
    const ridge = Math.max(x.least, peak / bandwidth);
    return [
      svg("path", { class: kind, d: `M${x(x.least)} ${y(Math.min(peak, x.least * bandwidth))}L${x(ridge)} ${y(peak)}H${PLOT.right}` }),
      svg("text", { x: PLOT.right - 4, y: y(peak) + (kind === "roof" ? -6 : 13), "text-anchor": "end" }, `${name}: ${sayRate(peak, "FLOP/s")}`),
    ];
  };
  const point = (kernel) => {
    const cx = x(kernel.model.operations_per_memory_byte), cy = y(kernel.model.most_operations_per_second);
    const toLeft = cx > (PLOT.left + PLOT.right) / 2;
    return [
      svg("circle", { cx, cy, r: kernel === chosen ? 7 : 5, class: kernel === chosen ? "chosen" : null, ...choosable(() => choose(kernel)) },
        svg("title", {}, kernel.name)),
      kernel === chosen && svg("text", { class: "label", x: cx + (toLeft ? -10 : 10), y: cy + 17, "text-anchor": toLeft ? "end" : "start" },
        kernel.name.slice(0, 48)),
    ];
  };
  return [
    html("h3", {}, "Roofline"),
    svg("svg", { viewBox: `0 0 ${PLOT.right + 12} ${PLOT.bottom + 36}`, role: "img", "aria-label": "Roofline" },
      x.ticks.map((tick) => [
        svg("path", { class: "grid", d: `M${x(tick)} ${PLOT.top}V${PLOT.bottom}` }),
        svg("text", { x: x(tick), y: PLOT.bottom + 15, "text-anchor": "middle" }, sayCount(tick))]),
      y.ticks.map((tick) => [
        svg("path", { class: "grid", d: `M${PLOT.left} ${y(tick)}H${PLOT.right}` }),
        svg("text", { x: PLOT.left - 7, y: y(tick) + 4, "text-anchor": "end" }, sayCount(tick))]),
      svg("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.bottom + 33, "text-anchor": "middle" },
        `Floating-point operations for each byte of device memory (${sayRate(bandwidth, "B/s")})`),
      svg("text", { transform: `translate(10 ${(PLOT.top + PLOT.bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, "FLOP/s at most"),
      roof(card.double_operations_per_second, "roof double", "double"), roof(card.float_operations_per_second, "roof", "float"),
      [...kernels.filter((k) => k !== chosen), ...kernels.filter((k) => k === chosen)].map(point)),
    !isPlotted(chosen) && html("p", { class: "soft" }, `This kernel is not on the roofline, as it ${chosen.model.memory_bytes ? "does no floating-point work" : "uses no global memory"}.`),
  ];
}

function drawLimits(kernel) {
  const { seconds_by_limit: seconds, bound_by: bound, least_seconds: least } = kernel.model;
  return [
    html("h3", {}, `A launch takes at least ${saySeconds(least / kernel.launches)}`),
    html("div", { class: "bars" }, Object.entries(LIMITS).map(([key, label]) =>
      bar(label, seconds[key] / seconds[bound] || 0, saySeconds(seconds[key] / kernel.launches), key === bound))),
    html("h3", {}, "Occupancy"),
    kernel.configurations.map(({ block, shared_bytes: bytes, model }) => [
      html("p", { class: "soft bars-note" }, `Blocks of ${saySides(block)}${bytes ? `, with ${sayBytes(bytes)} of shared memory` : ""}: ` +
        `${model.blocks_per_sm} on an SM, limited by its ${model.limited_by}.`),
      html("div", { class: "bars" }, bar("Warps", model.occupancy, sayShare(model.occupancy), true)),
    ]),
  ];
}

const drawModel = (kernel, choose) => [
  heading(`On the ${report.card.name}`, "A model, not a measurement: every part runs at its peak, and registers and latency are left out."),
  html("div", { class: "even" },
    html("div", { class: "card padded" }, drawRoofline(kernel, choose)), html("div", { class: "card padded" }, drawLimits(kernel))),
];

function drawChip(kernel) {
  const bars = (title, table, whole, say) => Object.keys(table).length > 0 && html("div", { class: "card padded" }, html("h3", {}, title),
    html("div", { class: "bars" }, Object.entries(table).map(([key, value]) => bar(key, value / whole(key), say(value, key), true))));
  const capacity = (key) => kernel.on_chip_capacity[key] || Infinity, most = (table) => () => Math.max(...Object.values(table));
  return [
    heading("Memory and intrinsics", "For one launch."),
    html("div", { class: "findings" },
      bars("On-chip memory", kernel.on_chip_bytes, capacity,
        (n, key) => sayBytes(n) + (capacity(key) < Infinity ? ` of ${sayBytes(capacity(key))}` : "")),
      bars("Copies, by direction", kernel.copied_bytes, most(kernel.copied_bytes), (n) => sayBytes(n / kernel.launches)),
      bars("Elements, by intrinsic", kernel.intrinsic_elements, most(kernel.intrinsic_elements), (n) => sayCount(n / kernel.launches))),
  ];
}
