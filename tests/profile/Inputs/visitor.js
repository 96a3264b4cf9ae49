// Appended to a report's page, it lets a test use the page, and leaves what the test saw as the page's only text.

const seen = [];
addEventListener("error", (event) => seen.push(`error: ${event.message}`));

const all = (selector) => [...document.querySelectorAll(selector)];
const find = (selector, text) => all(selector).find((node) => node.textContent.includes(text));
const see = (label, ...selectors) => seen.push(`${label}: ${selectors.flatMap(all).map((node) => node.textContent).join(" | ")}`);
const click = (node) => node.dispatchEvent(new MouseEvent("click", { bubbles: true }));
const press = (node, key) => node.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

// Sends a pointer's event to the timeline, at a place within it.
function point(type, [x, y], details = {}) {
  const [canvas] = all("canvas"), { left, top } = canvas.getBoundingClientRect();
  canvas.dispatchEvent(new PointerEvent(type, { clientX: left + x, clientY: top + y, pointerId: 1, ...details }));
}

// The places on the timeline where pointing names this event, from left to right.
function placesOf(name) {
  const [canvas] = all("canvas"), places = [];
  for (let x = 0; x < canvas.clientWidth; x += 2)
    for (let y = RULER + LANE / 2; y < canvas.clientHeight; y += LANE) {
      point("pointermove", [x, y]);
      if (all(".readout b")[0]?.textContent === name) places.push([x, y]);
    }
  return places;
}

// Chooses every kernel, each of its lines, and each of their accesses.
function chooseEverything() {
  let lines = 0;
  for (const kernel of all(".kernels tbody tr")) {
    click(kernel);
    for (const line of all(".source tr[tabindex]")) {
      click(line);
      all(".split button").forEach(click);
      lines++;
    }
  }
  all("button").forEach(click);
  seen.push(`chose ${lines} lines`);
}

function visit(steps) {
  addEventListener("load", () => {
    try {
      steps();
      chooseEverything();
    } catch (error) {
      seen.push(`error: ${error.stack}`);
    }
    document.documentElement.replaceChildren(html("pre", {}, `\n${seen.join("\n")}\n`));
  });
}
