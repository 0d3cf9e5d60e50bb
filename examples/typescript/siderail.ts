// A caller for Siderail. Its types are generated from openapi.yaml.
import type { components, paths } from "./api.js";

type Schemas = components["schemas"];
export type Verdict = Schemas["Verdict"];
export type Position = paths["/check/{position}"]["post"]["parameters"]["path"]["position"];
export type Options = Omit<Schemas["CheckRequest"], "payload">;

const url = process.env.SIDERAIL_URL ?? "http://127.0.0.1:8470";
const token = process.env.SIDERAIL_TOKEN;

export class Blocked extends Error {
  constructor(readonly verdict: Verdict) {
    super(verdict.message ?? verdict.decision);
  }
}

/** Throws when nothing was checked, so that an outage is never a pass. */
async function post<Answer>(path: string, body: Schemas["CheckRequest"] | Schemas["StreamRequest"]): Promise<Answer> {
  const response = await fetch(`${url}/check/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(`Siderail answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as Answer;
}

export function check(position: Position, payload: unknown, options: Options = {}): Promise<Verdict> {
  return post(position, { ...options, payload });
}

/** Yields only text that is safe to show. A block throws `Blocked`. */
export async function* stream(position: Position, chunks: AsyncIterable<string>, options: Options = {}) {
  let last: Schemas["StreamAnswer"] | undefined;
  let whole = "";

  async function step(payload: string, final: boolean): Promise<string> {
    last = await post<Schemas["StreamAnswer"]>(`${position}/stream`, { ...options, payload, cursor: last?.cursor, final });
    if (last.verdict && !last.verdict.allowed) throw new Blocked(last.verdict);
    return last.release;
  }

  for await (const chunk of chunks) {
    whole += chunk;
    const release = last?.hold ? "" : await step(chunk, false);
    if (release) yield release;
  }
  yield await step(whole, true);
}
