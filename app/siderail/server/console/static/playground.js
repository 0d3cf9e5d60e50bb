import { call } from "./api.js";
import { $, badge, draw, empty, fill, h, offer } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { highlighted, json, quoted, reasonText, reveal } from "./text.js";
import { decisionOf, resultBadge, toneOf } from "./words.js";

const form = $("trial");
const fields = form.elements;
const output = $("tried");
let policies = [];
let asked;

fill(output, empty("Nothing checked yet", "Pick an example, or type a payload and press Check."));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});
form.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && check());
form.addEventListener("input", () => output.classList.toggle("stale", Boolean(asked)));

export function show(overview) {
  policies = overview.policies;
  const names = policies.map(({ name }) => name).sort((a, b) => (b === "default") - (a === "default"));
  offer(fields.policy, names.map((name) => [name, name]));
  const examples = EXAMPLES.filter(({ policy }) => !policy || names.includes(policy));
  draw($("examples"), names, () => examples.map((one) => h("button", { onclick: () => load(one) }, one.label)));
}

function load({ label, ...example }) {
  const values = { policy: fields.policy.options[0]?.value, position: "input", tool: "", context: "", form: "text", ...example };
  for (const [name, value] of Object.entries(values)) fields[name].value = value;
  check();
}

async function check() {
  const { form: kind, ...typed } = Object.fromEntries(new FormData(form));
  const trial = (asked = { ...typed, text: fields.text.value, is_json: kind === "json" });
  fill(output, empty("Checking", "A guard that asks a model or a service can take a while.")).classList.remove("stale");
  bringIntoView();
  const shown = await call("ui/api/playground", { body: trial, seconds: 120 }).then(
    (answer) => report(trial, answer),
    (error) => h("div.padded", h("p.notice.blocked", { role: "alert" }, h("b", "Nothing was checked. "), error.message)),
  );
  if (trial !== asked) return;
  fill(output, shown);
  bringIntoView();
}

/** On a narrow screen the verdict stands below the form. */
function bringIntoView() {
  const { top } = output.getBoundingClientRect();
  if (top < 0 || top > innerHeight - 200) output.scrollIntoView({ block: "start" });
}

function report(trial, { verdict, marks }) {
  const { results, payload } = verdict;
  const [decision, tone] = decisionOf(verdict);
  const toned = marks.map((mark) => {
    const result = results[mark.result];
    return { ...mark, tone: toneOf(result) + (result.enforced ? "" : ".shadow"), title: `${result.name}: ${mark.kind}` };
  });
  const prose = trial.is_json ? "" : ".prose";
  const carried = () => (typeof payload === "string" && !trial.is_json ? reveal(payload) : json(payload, "auto"));
  return [
    h("header", h(`h2.dotted.${tone}`, decision), h("span.muted.small", `${verdict.policy} · ${verdict.revision}`)),
    marks.length > 0 && part("Findings", h(`pre.findings${prose}`, highlighted(trial.text, toned))),
    verdict.allowed
      ? part(`Carry on with${verdict.modified ? "" : " the same payload"}`, h(`pre.carried${prose}`, carried()))
      : [part("For the user", h("p.prose", reveal(verdict.message))), part("For the model", h("p", quoted(verdict.reason)))],
    verdict.uninspected.length > 0 && part("Not inspected", h("p", quoted(verdict.uninspected.join(", ") || "all of it"))),
    part("Guards", steps(trial, results)),
  ];
}

const part = (title, body) => h("div.part", h("h3", title), body);

function steps({ policy, position }, results) {
  const guards = policies.find(({ name }) => name === policy)?.guards ?? [];
  const skipped = guards.filter(({ name, positions }) => positions.includes(position) && !results.some((r) => r.name === name));
  if (!results.length && !skipped.length) return h("p.muted", `This policy has no guard at ${position}.`);
  const rest = skipped.map(({ name }) => h("tr.muted", h("th", name), h("td", badge("did not run")), h("td"), h("td")));
  return h("table.steps", h("tbody", results.map(step), rest));
}

function step(result) {
  const score = result.score !== null && `score ${Number(result.score).toFixed(2)}`;
  return h(
    "tr",
    h("th", { scope: "row" }, result.name),
    h("td", resultBadge(result)),
    h("td.muted", reasonText([result.message, score].filter(Boolean).join(" · "))),
    h("td.muted.figure", `${Number(result.execution_time_ms).toFixed(2)} ms`),
  );
}
