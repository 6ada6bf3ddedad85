// One document's result.

import { count, el, pagedList } from "./dom.js";
import { Note, typeName } from "./note.js";
import { drawTimeline } from "./timeline.js";

const VERBS = new Map([["CID", "induces"], ["OVERLAP", "overlaps"]]);
const REMARKS = {
  RELATION_ASSERTION_SUSPECTED: "suspected",
  RELATION_ASSERTION_DENIED: "cause denied",
  RELATION_ASSERTION_NEGATED: "negated",
  RELATION_ASSERTION_HYPOTHETICAL: "hypothetical",
  RELATION_ASSERTION_SOMEONE_ELSE: "someone else",
  RELATION_ASSERTION_INDICATION: "given for it",
  RELATION_ASSERTION_LISTED: "only listed",
};

const verb = (label) => VERBS.get(label) ?? label.toLowerCase().replaceAll("_", " ");

const card = (id, title, ...children) => el("section", { id, className: "card", ariaLabel: title }, el("h2", {}, title), children);

// summary never lets a document that was not read look like one with no findings.
export function summary(result) {
  if (result.failure) return "Not read";
  if (result.skipped) return "Skipped, not read";
  return `${count(result.mentions.length, "mention")}, ${count(result.relations.length, "relation")}`;
}

// drawResult returns nothing for a failure, which is the caller's to report.
export function drawResult(result, text, task) {
  const notices = result.notices.map((notice) => el("p", { className: "notice" }, notice));
  if (result.failure || result.skipped) return notices;

  const note = new Note(text, result, task.entityTypes);
  let pressed;
  function toggle(button, entities, evidence = []) {
    if (pressed) pressed.ariaPressed = "false";
    pressed = pressed === button ? undefined : button;
    if (pressed) pressed.ariaPressed = "true";
    note.point(pressed ? entities : [], pressed ? evidence : []);
    return Boolean(pressed);
  }

  const types = [...new Set(result.mentions.map((mention) => mention.type))];
  const legend = el("p", { className: "legend" }, types.map((type) => el("span", { className: `chip ${note.colour(type)}` }, typeName(type))));
  const relations = card("relations", "Relations", drawRelations(result.relations, note, toggle));
  const heldBack = result.heldBack.length > 0 && card("held-back", "Not reported", drawRelations(result.heldBack, note, toggle));
  const entities = !result.relatesMentions && result.entities.length > 0 && card("entities", "Entities", drawEntities(result.entities, note, toggle));
  const timeline = result.timeline.length > 0 && card("timeline", "Timeline", drawTimeline(result.timeline, note, toggle));
  return [
    ...notices,
    el("div", { className: "columns" }, card("text", "Mentions", legend, note.element), el("div", {}, timeline, relations, heldBack, entities)),
    el("p", { className: "hint" }, `Model ${result.model}, version ${result.modelVersion.slice(0, 12)}`),
  ];
}

function drawRelations(relations, note, toggle) {
  if (relations.length === 0) return el("p", { className: "none" }, "No relation reaches the threshold, or the wording rules it out. That does not show that the note states none.");
  return pagedList("ol", "relations", relations, ({ type, head, tail, probability, evidence, contextCut, assertion, belowThreshold }) => {
    const remark = [REMARKS[assertion], belowThreshold && "below the threshold"].filter(Boolean).join("; ");
    const bar = el("span", { className: "probability", title: "Probability" }, el("span", { className: "spoken" }, "probability "), probability.toFixed(2));
    bar.style.setProperty("--probability", probability);
    return [
      el("button", { className: "relation", ariaPressed: "false", onclick: (event) => toggle(event.currentTarget, [head, tail], evidence) },
        el("span", {}, note.chip(head), " ", el("span", { className: "verb", title: type }, verb(type)), " ", note.chip(tail), remark && el("span", { className: "remark" }, ` (${remark})`)), " ", bar),
      contextCut && el("p", { className: "notice" }, "The model saw only part of this pair’s context."),
      evidence.map((sentence) => note.quote(sentence, [head, tail])),
    ];
  });
}

function drawEntities(entities, note, toggle) {
  return pagedList("ul", "entities", entities, ({ type, conceptId, mentions }, i) =>
    el("button", { className: "entity", ariaPressed: "false", onclick: (event) => toggle(event.currentTarget, [i]) },
      [note.chip(i), typeName(type), conceptId || "not linked", count(mentions.length, "mention")].map((cell) => [el("span", {}, cell), " "])));
}
