// The threshold slider. Until it is moved, each label has the model's own threshold.

import { byId } from "./dom.js";

const slider = byId("threshold");
let own = [];
let chosen;

export const value = () => chosen;

// reset goes back to the model's own thresholds. With none given, the model is the same as before.
export function reset(thresholds) {
  if (thresholds) own = Object.values(thresholds).sort((a, b) => a - b);
  chosen = undefined;
  slider.value = own[0] ?? 0;
  const range = new Set([own[0], own.at(-1)].map((threshold) => (threshold ?? 0).toFixed(2)));
  label(`${[...range].join(" to ")}, the model’s own`);
}

export function onChange(changed) {
  slider.oninput = () => {
    chosen = slider.valueAsNumber;
    label(chosen.toFixed(2));
  };
  slider.onchange = changed;
  byId("own-threshold").onclick = () => {
    reset();
    changed();
  };
}

function label(text) {
  byId("threshold-value").textContent = slider.ariaValueText = text;
}
