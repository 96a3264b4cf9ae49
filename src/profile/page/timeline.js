// Streams, copies, kernels and NVTX's ranges, on either clock. It is a canvas, as there may be 100,000 of them.

const LANE = 24, RULER = 24, NAMES = 130;
const COLOURS = { kernel: "kernel", "copy-in": "copy-in", "copy-out": "copy-out", range: "range", mark: "waste", wait: "wait" };

// A track has as many lanes as it needs to keep its events apart. The host's come first, with waits under ranges.
function layOut(clock) {
  const { tracks, events } = report.timeline, lanes = [];
  const groups = tracks.map(() => [[], []]);
  for (const event of events) groups[event.track][Number(event.kind === "wait")].push(event);
  const order = [...tracks.keys()].sort((a, b) => (tracks[b].kind === "host") - (tracks[a].kind === "host"));
  for (const index of order) {
    const first = lanes.length;
    for (const group of groups[index]) {
      const start = lanes.length;
      for (const event of group.sort((a, b) => a[clock][0] - b[clock][0])) {
        let lane = start;
        while (lanes[lane]?.events.at(-1)[clock][1] > event[clock][0] && tracks[index].kind === "host") lane++;
        (lanes[lane] ??= { name: lane === first ? tracks[index].name : null, events: [] }).events.push(event);
      }
    }
  }
  return lanes;
}

class Timeline {
  constructor(choose) {
    this.readout = html("p", { class: "readout" });
    this.canvas = html("canvas", {
      role: "img",
      "aria-label": "Timeline",
      onpointerdown: (event) => { this.canvas.setPointerCapture(event.pointerId); this.dragged = 0; this.lastX = event.offsetX; },
      onpointermove: (event) => (event.buttons ? this.drag(event) : this.describe(this.eventAt(event))),
      onclick: (event) => this.dragged < 4 && choose(this.eventAt(event)),
      ondblclick: (event) => this.focus(this.eventAt(event)?.[this.clock] ?? [0, this.end]),
      onwheel: (event) => event.ctrlKey && (event.preventDefault(), this.zoom(2 ** (event.deltaY / 200), this.timeAt(event.offsetX))),
    });
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  use(clock) {
    this.clock = clock;
    this.lanes = layOut(clock);
    this.end = greatest(report.timeline.events, (event) => event[clock][1])[clock][1] || 1e-6;
    this.canvas.style.height = `${RULER + this.lanes.length * LANE}px`;
    this.describe(null);
    this.focus([0, this.end]);
  }

  focus([from, to]) {
    this.length = Math.min(this.end, Math.max(1e-8, to - from));
    this.from = Math.max(0, Math.min(from, this.end - this.length));
    this.draw();
  }

  zoom(factor, about = this.from + this.length / 2) {
    this.focus([this.from, this.from + this.length].map((time) => about + (time - about) * factor));
  }

  drag(event) {
    const shift = this.timeAt(this.lastX) - this.timeAt(event.offsetX);
    this.dragged += Math.abs(event.offsetX - this.lastX);
    this.lastX = event.offsetX;
    this.focus([this.from + shift, this.from + this.length + shift]);
  }

  timeAt(x) { return this.from + ((x - NAMES) / (this.width - NAMES)) * this.length; }
  placeOf(time) { return NAMES + ((time - this.from) / this.length) * (this.width - NAMES); }

  eventAt({ offsetX: x, offsetY: y }) {
    const distance = ({ [this.clock]: [start, end] }) => Math.max(this.placeOf(start) - x, x - this.placeOf(end));
    const nearest = greatest(this.lanes[Math.floor((y - RULER) / LANE)]?.events ?? [], (event) => -distance(event));
    return nearest && x >= NAMES && distance(nearest) < 4 ? nearest : null;
  }

  describe(event) {
    if (!event) return replace(this.readout, html("span", { class: "soft" }, "Point at an event for details, and double-click to fit it. Drag to move; Ctrl and the wheel zoom."));
    const [start, end] = event[this.clock];
    const details = [
      event.grid && `${saySides(event.grid)} blocks of ${saySides(event.block)}`,
      event.bytes && sayBytes(event.bytes) + (event.pageable ? ", pageable" : ""),
      `at ${saySeconds(start)}`,
      event.kind !== "mark" && `for ${saySeconds(end - start)}`,
    ];
    replace(this.readout, html("b", {}, event.name), ` · ${details.filter(Boolean).join(" · ")} `,
      this.clock === "model_seconds" ? "in the model" : "on this CPU");
  }

  drawRuler(pen, style, height) {
    const rough = (this.length * 110) / (this.width - NAMES), power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
    const first = Math.ceil(this.from / step), isFar = first > 100; // too far for three digits to tell ticks apart
    for (let i = first; i * step <= this.from + this.length; i++) {
      const x = this.placeOf(i * step);
      pen.fillStyle = style("rule");
      pen.fillRect(x, 2, 1, height);
      pen.fillStyle = style("soft");
      pen.fillText(i === 0 ? "0" : isFar && i > first ? `+${saySeconds((i - first) * step)}` : saySeconds(i * step), x + 4, 10);
    }
  }

  label(pen, text, x, y, room) {
    pen.save();
    pen.beginPath();
    pen.rect(x, y, room, LANE);
    pen.clip();
    pen.fillText(text, x, y + LANE / 2);
    pen.restore();
  }

  drawLane(pen, style, lane, y) {
    let painted = -1;
    for (const event of lane.events) {
      const left = Math.max(NAMES, this.placeOf(event[this.clock][0])), right = Math.min(this.width, this.placeOf(event[this.clock][1]));
      if (right < left || right < painted + 0.5) continue;
      painted = right;
      pen.fillStyle = style(COLOURS[event.kind] ?? "other");
      pen.fillRect(Math.min(left, this.width - 2), y + 3, Math.max(event.kind === "mark" ? 2 : 1, right - left - 1), LANE - 6);
      pen.fillStyle = style(event.kind === "wait" ? "ink" : "on-accent");
      if (right - left > 36) this.label(pen, event.name, left + 5, y, right - left - 9);
    }
    if (lane.name === null) return;
    pen.fillStyle = style("rule");
    pen.fillRect(0, y, this.width, 1);
    pen.fillStyle = style("ink");
    this.label(pen, lane.name, 0, y, NAMES - 8);
  }

  draw() {
    const { canvas } = this, height = canvas.clientHeight, pen = canvas.getContext("2d");
    this.width = canvas.clientWidth;
    if (this.width <= NAMES) return;
    const computed = getComputedStyle(canvas), known = {};
    const style = (name) => (known[name] ??= computed.getPropertyValue(`--${name}`));
    canvas.width = this.width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${computed.fontFamily}`;
    pen.textBaseline = "middle";
    this.drawRuler(pen, style, height);
    this.lanes.forEach((lane, i) => this.drawLane(pen, style, lane, RULER + i * LANE));
  }
}

function drawTimeline(chooseKernel) {
  const clocks = [
    report.card && ["model_seconds", `Model of the ${report.card.name}`,
      "Modelled, not measured: kernels take their least time, copies run at the link's peak, and the host's own work takes none."],
    ["cpu_seconds", "This CPU", "Measured on this CPU while it counted. These are not a GPU's times."],
  ].filter(Boolean);
  const timeline = new Timeline((event) => event?.kind === "kernel" && chooseKernel(event.name));
  const remark = html("span");
  const buttons = tabs(clocks.map(([, label]) => label), 0, (i) => { timeline.use(clocks[i][0]); replace(remark, clocks[i][2]); });
  return [
    heading("Timeline", remark),
    html("div", { class: "card padded" },
      html("div", { class: "buttons" }, buttons,
        html("button", { class: "apart", onclick: () => timeline.zoom(0.5) }, "Zoom in"),
        html("button", { onclick: () => timeline.zoom(2) }, "Zoom out"),
        html("button", { onclick: () => timeline.focus([0, timeline.end]) }, "Fit")),
      html("div", { class: "scrolls", style: "max-height: 520px" }, timeline.canvas), timeline.readout,
      legend(["kernel", "kernel"], ["copy-in", "copy to device"], ["copy-out", "copy to host"], ["other", "other work"],
        ["wait", "the host waits"], ["range", "NVTX range"], ["waste", "NVTX mark"])),
  ];
}
