// Joins the controls to the API and the result.

import * as api from "./api.js";
import { byId, count, el } from "./dom.js";
import { typeName } from "./note.js";
import { drawResult, summary } from "./result.js";
import * as source from "./source.js";
import * as threshold from "./threshold.js";

const DEFAULT_MODEL = "cdr";
// How long the slider must rest before the server is asked, in milliseconds.
const REST = 200;

let model; // { name, task }, once the chosen model is known
let input; // what was last submitted, as part of a request
let shown; // { request, response, results }, while a result is on the page
let underWay = new AbortController();

const say = (text) => (byId("status").textContent = text);

function report(error) {
  byId("error").textContent = error.message;
  if (error.status === 401) {
    byId("sign-in").hidden = false;
    byId("key").focus();
  }
}

// attempt ends whatever is under way and does some work, which must stop once its signal is aborted.
// If it fails, the earlier result goes, so that it cannot pass for the answer.
async function attempt(doing, work) {
  underWay.abort();
  const { signal } = (underWay = new AbortController());
  say(doing);
  byId("error").textContent = "";
  byId("result").ariaBusy = "true";
  try {
    await work(signal);
  } catch (error) {
    if (signal.aborted) return;
    show(undefined);
    report(error);
  }
  if (!signal.aborted) byId("result").ariaBusy = "false";
}

async function loadModel(signal) {
  const menu = byId("model");
  if (menu.length === 0) {
    const names = await api.listModels();
    if (names.length === 0) throw new Error("this server has no model yet: run `medrel setup`, or `medrel model import`");
    menu.replaceChildren(...names.map((name) => el("option", { selected: name === DEFAULT_MODEL }, name)));
  }
  const name = menu.value;
  if (model?.name === name) return;
  const { task, thresholds } = await api.getManifest(name, signal);
  model = { name, task };
  threshold.reset(thresholds);
  const types = new Intl.ListFormat("en").format(task.entityTypes.map(typeName));
  byId("model-hint").textContent = task.temporal ? "Puts events and dates on a timeline." : `Relates mentions of ${types}.`;
}

// refresh always asks the server, since a temporal model's links are chosen together: filtering would give others.
async function refresh(signal) {
  await loadModel(signal);
  if (!input) return show(undefined);
  const request = { ...input, model: model.name, threshold: threshold.value(), explain: byId("explain").checked };
  const response = await api.extract(request, signal);
  show({ request, response, results: resultsOf(response) });
}

const resultsOf = (response) => (response.results.length > 0 ? response.results : [response]);

const submit = () =>
  attempt("Reading…", async (signal) => {
    input = undefined;
    const read = await source.read();
    signal.throwIfAborted();
    input = read;
    byId("document").replaceChildren();
    byId("patient").value = "";
    await refresh(signal);
  });

function show(answer) {
  shown = answer;
  const results = shown?.results ?? [];
  const menu = byId("document");
  const place = Math.max(menu.selectedIndex, 0);
  menu.replaceChildren(...results.map((result, i) => el("option", { selected: i === place }, `${i + 1}. ${result.documentId} (${summary(result)})`)));
  byId("several").hidden = results.length < 2;
  byId("save").hidden = !shown;
  showDocument();
}

function showDocument() {
  const result = shown?.results[byId("document").selectedIndex];
  byId("result").replaceChildren(...(result ? drawResult(result, result.text ?? shown.request.document?.text, model.task) : []));
  byId("error").textContent = result?.failure?.message ?? "";
  if (!result) return say("");
  const { results } = shown;
  const unread = results.filter(({ failure, skipped }) => failure || skipped).length;
  const file = `${count(results.length, "document")}${unread > 0 ? `, ${unread} not read` : ""}. This one: `;
  const notices = result.notices.length > 0 ? `, ${count(result.notices.length, "notice")}` : "";
  say(`${results.length > 1 ? file : ""}${summary(result)}${notices}`);
}

// download saves the whole response as JSON, or has the server write the document on show in another format.
async function download() {
  const [{ value: outputFormat, dataset }] = byId("output-format").selectedOptions;
  if (!outputFormat) return save("json", JSON.stringify(shown.response, null, 2));
  const place = byId("document").selectedIndex;
  const request = structuredClone({ ...shown.request, outputFormat });
  if (outputFormat === "fhir") (request.document ?? request.file).source = { patient: byId("patient").value.trim() };
  const { failure, output, notices } = resultsOf(await api.extract(request))[place];
  if (failure) throw new Error(failure.message);
  save(dataset.extension, output, notices);
}

function save(extension, content, notices = []) {
  const link = el("a", { download: `medrel-result.${extension}`, href: URL.createObjectURL(new Blob([content])) });
  link.click();
  URL.revokeObjectURL(link.href);
  say([`Downloaded ${link.download}`, ...notices].join("; "));
}

function onSubmit(id, handle) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    handle();
  };
}

onSubmit("request", submit);
onSubmit("save", () => {
  byId("error").textContent = "";
  download().catch(report);
});
onSubmit("sign-in", () => {
  api.useKey(byId("key").value);
  byId("key").value = "";
  byId("sign-in").hidden = true;
  byId("model").focus();
  attempt("Connecting…", refresh);
});
source.onFiles((files) => {
  source.setFiles(files);
  submit();
});
threshold.onChange(() =>
  attempt("Reading…", async (signal) => {
    await new Promise((resolve) => setTimeout(resolve, REST));
    signal.throwIfAborted();
    await refresh(signal);
  }),
);
byId("model").onchange = () => attempt("Changing the model…", refresh);
byId("explain").onchange = () => attempt("Reading…", refresh);
byId("document").onchange = () => {
  byId("patient").value = "";
  showDocument();
};
byId("output-format").onchange = ({ target }) => (byId("patient").hidden = target.value !== "fhir");
byId("example").onclick = () => {
  source.useExample(model?.task.temporal);
  submit();
};
byId("note").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) submit();
};
byId("clear").onclick = () => {
  input = undefined;
  source.setFiles([]);
  byId("note").value = byId("patient").value = "";
  byId("note").focus();
  attempt("", refresh);
};

attempt("Connecting…", refresh);
