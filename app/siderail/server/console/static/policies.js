import { $, badge, draw, h } from "./dom.js";
import { reveal } from "./text.js";
import { plural, shadowBadge } from "./words.js";

const COLUMNS = ["Guard", "Type", "Runs at", "If it fails", "If it cannot run", "Severity"];

export function show({ policies, problems }) {
  draw($("loaded"), [policies, problems], () => [problems.length > 0 && refusal(problems), policies.map(card)]);
}

function refusal(problems) {
  return h(
    "div.notice.blocked",
    { role: "alert" },
    h("b", "The policy folder does not load. "),
    "The last good policies, below, stay in force. Fix the files and they are loaded at once.",
    h("pre", reveal(problems.join("\n"))),
  );
}

function card({ name, revision, guards }) {
  const table = h("table.policy", h("thead", h("tr", COLUMNS.map((title) => h("th", title)))), h("tbody", guards.map(row)));
  return h(
    "section.card",
    h("header", h("h2", name), h("span.muted.small", `${plural(guards.length, "guard")} · revision `, h("code", revision))),
    guards.length > 0 && h("div.scrolls", table),
  );
}

function row(guard) {
  const tone = (guard.action === "block" ? "blocked" : "intervened") + (guard.blocking ? "" : ".shadow");
  const traits = [!guard.blocking && shadowBadge(), !guard.wait && badge("not awaited"), guard.floor && badge("floor")];
  return h(
    "tr",
    h("th", { scope: "row" }, guard.name, traits),
    h("td", h("code", guard.type)),
    h("td", guard.positions.join(", "), guard.tools && h("div.muted.small", reveal(guard.tools.join(", ")))),
    h("td", badge(guard.action, tone)),
    h("td", guard.blocking ? guard.on_error : `would ${guard.on_error}`),
    h("td.muted", guard.severity),
  );
}
