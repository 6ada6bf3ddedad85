// A timeline is a partial order: a step's place in the list says nothing unless arrows lead to it.

import { el, pagedList } from "./dom.js";

const LANES = 4;

// drawTimeline calls toggle(button, entities) when a step is pressed, which returns whether it now is on.
export function drawTimeline(steps, note, toggle) {
  const links = shortcuts(steps);
  const [list, more] = pagedList("ol", "timeline", steps, (step, i) => {
    const press = ({ currentTarget }) => compare(list, steps, toggle(currentTarget, step.entities) ? i : -1);
    const follows = step.after.length > 0 && `after ${step.after.map((earlier) => earlier + 1).join(", ")}`;
    const known = steps[i + 1]?.after.includes(i);
    return [
      el("button", { className: "step", ariaPressed: "false", onclick: press },
        el("span", { className: "number" }, `${i + 1}`),
        el("span", { className: "when" },
          step.time && el("time", {}, step.time), " ", el("span", {}, follows), " ", el("span", { className: "order" })),
        el("span", { className: "chips" }, step.entities.map((entity) => [note.chip(entity), " "]))),
      i + 1 < steps.length && el("p", { className: known ? "gap" : "gap unknown" }, !known && `Order of ${i + 1} and ${i + 2} unknown`),
      links[i].map(drawLink),
    ];
  });
  const legend = "Arrows lead from earlier to later. Steps that no chain of arrows joins are in no known order. Press a step to compare it with the rest.";
  return [el("p", { className: "hint" }, legend), list, more];
}

// shortcuts returns, for each step, the parts of the links that pass beside it.
// A link is left out if arrows between neighbours already say the same.
function shortcuts(steps) {
  const parts = steps.map(() => []);
  const freeFrom = Array(LANES).fill(0);
  let unbrokenFrom = 0;
  steps.forEach((step, to) => {
    if (!step.after.includes(to - 1)) unbrokenFrom = to;
    for (const from of step.after.filter((earlier) => earlier < unbrokenFrom).reverse()) {
      // Two links in one lane would look joined. One that finds no lane is still named in its step.
      const lane = freeFrom.findIndex((row) => row <= from);
      if (lane < 0) continue;
      freeFrom[lane] = to;
      for (let row = from; row < to; row++) parts[row].push({ lane, first: row === from, last: row === to - 1 });
    }
  });
  return parts;
}

function drawLink({ lane, first, last }) {
  const part = el("span", { className: "shortcut" });
  part.classList.toggle("first", first);
  part.classList.toggle("last", last);
  part.style.setProperty("--lane", lane);
  return part;
}

// compare labels each step by how it stands to the chosen one, or with -1 clears the labels.
function compare(list, steps, chosen) {
  const earlier = new Set([chosen]);
  const later = new Set([chosen]);
  for (let i = chosen; i >= 0; i--) {
    if (earlier.has(i)) steps[i].after.forEach((step) => earlier.add(step));
  }
  steps.forEach((step, i) => step.after.some((other) => later.has(other)) && later.add(i));
  list.querySelectorAll(".order").forEach((label, i) => {
    const order = earlier.has(i) ? "earlier than" : later.has(i) ? "later than" : "in no known order with";
    label.textContent = chosen < 0 || i === chosen ? "" : `${order} ${chosen + 1}`;
    label.classList.toggle("unknown", !earlier.has(i) && !later.has(i));
  });
}
