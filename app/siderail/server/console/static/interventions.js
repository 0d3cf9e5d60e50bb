import { call } from "./api.js";
import { $, draw, empty, h } from "./dom.js";
import { clock, decisionOf, kinds, resultBadge } from "./words.js";

const list = $("recent");

// A whole message can be pasted in, as it came with a complaint.
const query = () => $("search").value.match(/\b[0-9a-f]{20}\b/i)?.[0].toLowerCase() ?? $("search").value.trim().slice(0, 100);

$("search").addEventListener("input", search);

export function find(text) {
  $("search").value = text;
  $("search").focus();
  search();
}

function search() {
  load().catch((error) => draw(list, error.message, () => empty("Could not search", error.message)));
}

/** The list stands still while someone selects from it or has scrolled down it. */
export async function refresh() {
  const selection = getSelection();
  if (list.scrollTop === 0 && (selection.isCollapsed || !list.contains(selection.anchorNode))) await load();
}

async function load() {
  const asked = query();
  const { interventions } = await call(`ui/api/interventions?${new URLSearchParams({ q: asked })}`);
  if (asked !== query()) return;
  draw(list, [asked, interventions], () => (interventions.length ? h("ol", interventions.map(entry)) : nothing(asked)));
}

function nothing(asked) {
  return asked
    ? empty("No such intervention here", "Plain passes are not kept. An older check, or another pod's, is in the log.")
    : empty("Nothing so far", "Each check that a guard flags, or cannot run on, appears here without its content.");
}

function entry(check) {
  const [decision, tone] = decisionOf(check);
  const where = h("span.muted", `${check.policy} · ${check.position}`);
  return h(
    "li",
    h("div.spread", h("span.verdict", h(`strong.dotted.${tone}`, decision), where), h("time.muted", clock(check.time))),
    check.guards.map(said),
    h("div.muted.small", h("code.id", check.id), " · revision ", h("code", check.revision)),
  );
}

function said(guard) {
  const score = guard.score !== undefined && `score ${Number(guard.score).toFixed(2)}`;
  const details = [guard.error, guard.findings && kinds(guard.findings), score].filter(Boolean).join(" · ");
  return h("div.said", h("b", guard.name), resultBadge({ ...guard, errored: "cause" in guard }), h("span.muted", details));
}
