// Puts the page together: the findings, the kernels, the chosen kernel, and the timeline.

const FIRST_FINDINGS = 6;
const kernelRows = new Map(), sourceSection = html("section"), modelSection = html("section");

function chooseKernel(kernel, place) {
  if (!kernel) return;
  for (const [each, row] of kernelRows) row.classList.toggle("chosen", each === kernel);
  const shapes = kernel.configurations.map(({ grid, block }) => `${saySides(grid)} blocks of ${saySides(block)}`);
  replace(sourceSection, heading(html("code", {}, kernel.name), `${shapes.join("; ")}. Counts are for one launch; choose a line to see more.`),
    drawSource(kernel, place));
  replace(modelSection, kernel.model ? drawModel(kernel, chooseKernel) : drawChip(kernel));
}

function kernelOf(finding) {
  const named = report.kernels.filter((kernel) => kernel.symbol === finding.symbol);
  return named.find((kernel) => kernel.file === finding.file) ?? named[0];
}

function drawFinding(finding) {
  const show = () => { chooseKernel(kernelOf(finding), finding); sourceSection.scrollIntoView({ block: "nearest" }); };
  return html("div", { class: "card padded finding", ...(finding.kernel && choosable(show)) },
    html("div", { class: "heading" }, html("span", { class: "tag waste" }, finding.kind.replaceAll("-", " ")),
      finding.kernel && [html("code", {}, html("b", {}, finding.kernel)),
        html("span", { class: "soft" }, `${finding.file.split("/").at(-1)}:${finding.line}`)]),
    html("p", {}, finding.message), html("p", { class: "cure" }, html("b", {}, "Cure: "), finding.help));
}

function drawFindings() {
  const { findings } = report, rest = findings.slice(FIRST_FINDINGS);
  const list = html("div", { class: "findings" }, findings.slice(0, FIRST_FINDINGS).map(drawFinding));
  const more = html("button", { onclick: () => { fill(list, {}, rest.map(drawFinding)); more.remove(); } }, `Show ${rest.length} more`);
  return [heading("Findings", findings.length ? "The weightiest come first." : "None: the counts show no waste worth curing."), list, rest.length > 0 && more];
}

function drawKernels() {
  const columns = columnsWithCounts(report.kernels);
  const modelled = (tag, texts) => texts.map((text) => html(tag, { class: "modelled" }, text));
  for (const kernel of report.kernels) {
    const { model, launches } = kernel;
    kernelRows.set(kernel, html("tr", choosable(() => chooseKernel(kernel)),
      html("td", { class: "text name" }, html("code", {}, kernel.name)), html("td", {}, sayCount(launches)),
      columns.map((column) => countCell(column, kernel, launches)),
      model && modelled("td", [sayShare(model.occupancy), saySeconds(model.least_seconds / launches), model.bound_by])));
  }
  return [
    heading("Kernels", `Counted, for one launch.${report.card ? ` Columns in italics are a model of the ${report.card.name}.` : ""}`),
    html("div", { class: "card scrolls kernels" }, html("table", {},
      html("thead", {}, html("tr", {}, html("th", { class: "text" }, "kernel"), html("th", {}, "launches"), columnHeads(columns),
        report.card && modelled("th", ["occupancy", "at least", "bound by"]))),
      html("tbody", {}, [...kernelRows.values()]))),
  ];
}

const { kernels } = report;
document.title = `${report.command[0].split("/").at(-1)} · Heddle profile`;
replace(document.getElementById("page"),
  html("header", {}, html("p", { class: "brand" }, "Heddle profile"), html("h1", {}, report.command.join(" ")),
    html("p", { class: "soft" }, `${plural(sum(kernels, (kernel) => kernel.launches), "launch", "es")} of ${plural(kernels.length, "kernel")}, ` +
      "counted on a CPU. No time on this page was measured on a GPU."),
    report.notes.map((note) => html("p", { class: "note" }, `Note: ${note}.`))),
  kernels.length > 0 && [html("section", {}, drawFindings()), html("section", {}, drawKernels()), sourceSection, modelSection],
  report.timeline.events.length > 0 &&
    html("section", {}, drawTimeline((name) => chooseKernel(kernels.find((kernel) => kernel.name === name)))));

// A link may end in # and a kernel's name.
const linked = kernels.find((kernel) => `#${encodeURI(kernel.name)}` === location.hash);
const foremost = report.findings.find((finding) => finding.kernel && (!linked || kernelOf(finding) === linked));
chooseKernel(linked ?? (foremost ? kernelOf(foremost) : greatest(kernels, (kernel) => kernel.model?.least_seconds)), foremost);
