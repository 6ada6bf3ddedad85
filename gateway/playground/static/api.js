// The JSON API. Paths are relative, so that the page also works under a proxy's prefix.

let key = "";

// useKey sends a credential with every later call. It is kept nowhere else.
export function useKey(value) {
  key = value.trim();
}

// call throws an Error for people, with the HTTP status if the server answered.
async function call(path, body, signal) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Error("the server cannot be reached: check that it is running, and try again");
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  const message = reply?.message ?? `the server’s reply (HTTP ${response.status}) cannot be read`;
  throw Object.assign(new Error(message), { status: response.status });
}

// listModels returns the names that stand for a model.
export async function listModels() {
  const names = [];
  let pageToken = "";
  do {
    const page = await call(`v1/models?${new URLSearchParams({ pageToken })}`);
    names.push(...page.models.filter((model) => model.current).map((model) => model.name));
    pageToken = page.nextPageToken;
  } while (pageToken);
  return names;
}

export const getManifest = async (name, signal) => (await call(`v1/models/${encodeURIComponent(name)}`, undefined, signal)).model.manifest;

export const extract = (request, signal) => call("v1/extract", request, signal);
