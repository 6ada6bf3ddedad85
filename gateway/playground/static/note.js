// A note's text with its mentions marked.

import { el } from "./dom.js";

const COLOURS = 6;
const TYPE_NAMES = new Map([["EVENT", "Event"], ["TIMEX3", "Time"]]);
const DOUBTS = { ASSERTION_NEGATED: "negated", ASSERTION_HYPOTHETICAL: "hypothetical", ASSERTION_SOMEONE_ELSE: "someone else" };

export const typeName = (type) => TYPE_NAMES.get(type) ?? type;

// doubt says why a mention may not apply to the patient, if anything does.
export const doubt = (mention) => DOUBTS[mention.assertion];

export class Note {
  #characters;
  #result;
  #types;

  // types are the model's, so that each keeps its colour from note to note.
  constructor(text, result, types) {
    // Offsets count code points, which a string's own indexes do not.
    this.#characters = Array.from(text);
    this.#result = result;
    this.#types = [...new Set([...types, ...result.mentions.map((mention) => mention.type)])];
    this.element = el("div", { className: "note", tabIndex: 0, role: "group", ariaLabel: "The note, with its mentions marked" });
    this.point([], []);
  }

  colour(type) {
    return `type-${this.#types.indexOf(type) % COLOURS}`;
  }

  mentionsOf(entities) {
    return entities.flatMap((entity) => this.#result.entities[entity].mentions).map((index) => this.#result.mentions[index]);
  }

  // chip names an entity in the colour of its type.
  chip(index) {
    const { name, type } = this.#result.entities[index];
    const doubts = new Set(this.mentionsOf([index]).map(doubt));
    const chip = el("span", { className: `chip ${this.colour(type)}`, title: typeName(type) }, name);
    if (doubts.size === 1) chip.dataset.doubt = [...doubts][0] ?? "";
    return chip;
  }

  // quote returns a sentence with the mentions of some entities marked.
  quote({ start, end }, entities) {
    return el("blockquote", {}, this.#mark(start, end, this.mentionsOf(entities), [], new Set()));
  }

  // point outlines the mentions of some entities, and shades the sentences of evidence.
  point(entities, evidence) {
    const marked = this.#mark(0, this.#characters.length, this.#result.mentions, evidence, new Set(this.mentionsOf(entities)));
    this.element.replaceChildren(el("p", {}, marked));
    const first = this.element.querySelector(evidence.length > 0 ? ".best" : ".pointed");
    if (first) this.element.scrollTop = first.offsetTop - this.element.clientHeight / 3;
  }

  // #mark cuts the text wherever something begins or ends, since mentions may overlap.
  #mark(start, end, mentions, evidence, pointed) {
    const waiting = mentions.toSorted((a, b) => b.start - a.start || a.end - b.end);
    const edges = [...mentions, ...evidence].flatMap((span) => [span.start, span.end]);
    const cuts = [...new Set(edges.filter((at) => start < at && at < end))].sort((a, b) => a - b);
    let open = [];
    return [start, ...cuts].map((from, i) => {
      const to = cuts[i] ?? end;
      while (waiting.at(-1)?.start <= from) open.push(waiting.pop());
      open = open.filter((mention) => mention.end > from);
      let node = this.#characters.slice(from, to).join("");
      if (open.length > 0) node = this.#piece(node, open, to, pointed);
      const sentence = evidence.findIndex((span) => span.start <= from && from < span.end);
      return sentence < 0 ? node : el("span", { className: sentence === 0 ? "evidence best" : "evidence" }, node);
    });
  }

  // #piece takes the colour of the innermost of its mentions, which is the last.
  #piece(text, mentions, end, pointed) {
    const title = mentions.map((mention) => [typeName(mention.type), ...mention.conceptIds].join(" ")).join(", ");
    const mark = el("mark", { className: this.colour(mentions.at(-1).type), title }, text);
    mark.classList.toggle("pointed", mentions.some((mention) => pointed.has(mention)));
    mark.dataset.doubt = mentions.filter((mention) => mention.end === end).map(doubt).find(Boolean) ?? "";
    return mark;
  }
}
