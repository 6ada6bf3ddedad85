// What is to be read: the typed note, or a file in its place.

import { byId } from "./dom.js";

// A request may have 32 MiB, and base64 takes four bytes for three.
const MOST_MIB = 24;

const EXAMPLE =
  "A 71-year-old woman with atrial fibrillation was given amiodarone. Four months later she developed hypothyroidism " +
  "and hepatitis, both attributed to amiodarone. She had no pneumonitis. Her warfarin was continued.";
const TEMPORAL_EXAMPLE =
  "A 66-year-old woman was admitted on 3 May 2022 with chest pain and nausea. Angiography showed a stenosis, and a stent " +
  "was placed. Two days later she developed a fever. She was discharged on 11 May 2022.";

let files = [];

// setFiles puts files in the note's place, or with none gives it back.
export function setFiles(chosen) {
  files = chosen;
  byId("file-name").textContent = files.map((file) => file.name).join(" + ");
  byId("chosen").hidden = files.length === 0;
  byId("typed").hidden = files.length > 0;
  byId("format").value = byId("encoding").value = byId("column").value = "";
  byId("find").checked = false;
}

export function useExample(temporal) {
  byId("note").value = temporal ? TEMPORAL_EXAMPLE : EXAMPLE;
}

// onFiles calls back with the files that are chosen, or dropped anywhere on the page.
export function onFiles(take) {
  const input = byId("file");
  byId("choose").onclick = () => input.click();
  input.onchange = () => {
    take([...input.files]);
    input.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") take([...event.dataTransfer.files]);
    });
  }
}

// read returns the part of an ExtractRequest that says what to read.
export async function read() {
  if (files.length === 0) {
    const text = byId("note").value.toWellFormed();
    if (!text.trim()) throw new Error("there is nothing to read yet: paste a note, or drop a file");
    return { document: { id: "note", text } };
  }
  const annotations = files.find((file) => /\.ann$/i.test(file.name));
  const [content, ...others] = files.filter((file) => file !== annotations);
  if (!content || others.length > 0) throw new Error("give one file at a time, or brat’s .txt and .ann files together");
  if (content.size + (annotations?.size ?? 0) >= MOST_MIB * 2 ** 20) {
    throw new Error(`a file here must be under ${MOST_MIB} MiB: split it, or use \`medrel extract\``);
  }
  const column = byId("column").value.trim();
  return {
    entities: byId("find").checked ? "ENTITY_SOURCE_FIND" : undefined,
    file: {
      name: content.name,
      content: await base64(content),
      annotations: annotations && (await base64(annotations)),
      format: byId("format").value,
      encoding: byId("encoding").value.trim(),
      columns: column ? { text: column } : undefined,
      multiple: true,
    },
  };
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be opened: it is a folder, or has changed since it was chosen`));
    reader.readAsDataURL(file);
  });
}
