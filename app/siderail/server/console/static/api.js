// The token lives in this variable alone: not in a URL, a cookie or the browser's storage.
let token = "";

export const hasToken = () => token !== "";
export const useToken = (value) => (token = value);

/** A number that JavaScript would write differently, such as 10.50 or an account number past 2^53. */
export class Numeral {
  constructor(source) {
    this.source = source;
  }

  valueOf() {
    return Number(this.source);
  }
}

export class Refused extends Error {
  constructor(status, detail) {
    super(detail.charAt(0).toUpperCase() + detail.slice(1) + ".");
    this.status = status;
  }
}

function keepDigits(_, value, context) {
  return typeof value === "number" && context && context.source !== String(value) ? new Numeral(context.source) : value;
}

/** GET a path, or POST a `body` to it. Throws `Refused`, with the status 0 if there was no answer. */
export async function call(path, { body, as = token, seconds = 8 } = {}) {
  const bytes = String.fromCharCode(...new TextEncoder().encode(as));
  let response, answer;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: as ? { Authorization: `Bearer ${bytes}` } : {},
      cache: "no-store",
      signal: AbortSignal.timeout(seconds * 1000),
    });
    answer = JSON.parse(await response.text(), keepDigits);
  } catch {
    throw new Refused(0, "the sidecar does not answer");
  }
  if (!response.ok) throw new Refused(response.status, answer.detail ?? `the answer was ${response.status}`);
  return answer;
}
