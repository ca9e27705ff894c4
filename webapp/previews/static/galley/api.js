import { say } from "./say.js";

/** Calls the JSON API. A refusal throws an Error with the server's `message`, `code` and `status`. */
export async function call(method, path, body) {
  const token = document.querySelector("[name=csrfmiddlewaretoken]")?.value ?? "";
  let response;
  try {
    response = await fetch(`/api/v1${path}`, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: body && JSON.stringify(body),
    });
  } catch {
    const message = say("Galley cannot be reached. Your text is kept.");
    throw Object.assign(new Error(message), { code: "offline" });
  }
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  throw Object.assign(new Error(response.statusText), answer, { status: response.status });
}
