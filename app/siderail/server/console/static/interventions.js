// The record, newest first. A refresh asks only for what was written since the last one.
import { call } from "./api.js";
import { $, badge, empty, fill, h, say } from "./dom.js";
import { json, quoted, reasonText } from "./text.js";
import { clock, decisionOf, kinds, plural, resultBadge } from "./words.js";

const MAX_LISTED = 500;
const EVENTS = {
  token_refused: ["Token refused", "blocked"],
  request_refused: ["Refused, not checked", "errored"],
  reload_failed: ["Reload refused", "errored"],
  entries_dropped: ["Entries were dropped", "errored"],
};

const [box, list] = [$("recent"), h("ol")];
const older = h("button.older", { onclick: () => loadOlder().catch(showFailure) }, "Show older");
let view = { reviewer: false };
let typing;

// A whole message can be pasted in, as it came with a complaint.
const query = () => $("search").value.match(/\b[0-9a-f]{20}\b/i)?.[0].toLowerCase() ?? $("search").value.trim().slice(0, 512);

$("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(restart, 200);
});
$("watched").addEventListener("change", restart);
$("newer").addEventListener("click", restart);

export function find(text) {
  $("search").value = text;
  $("search").focus();
  restart();
}

export async function refresh({ is_reviewer }) {
  if (view.reviewer !== is_reviewer || view.failed || !view.filter) return restart(is_reviewer);
  const current = view;
  if (current.newest === undefined || current.behind) return;
  const page = await load(current, { after: current.newest }).catch(showFailure);
  if (!page || current !== view) return;
  current.newest = page.newest;
  if (!page.next && list.children.length + page.interventions.length <= Math.max(MAX_LISTED, current.opened)) {
    prepend(page.interventions);
  } else if (isBeingRead()) {
    current.behind = true;
    say($("newer"), "Paused while you read. Show the newest");
  } else {
    await restart();
  }
}

async function restart(reviewer) {
  clearTimeout(typing);
  const filter = { q: query(), policy: $("watched").value };
  const current = (view = { filter, reviewer: typeof reviewer === "boolean" ? reviewer : view.reviewer, opened: 0 });
  const page = await load(current, {}).catch(showFailure);
  if (!page || current !== view) return;
  say($("newer"), "");
  Object.assign(current, { newest: page.newest, next: page.next });
  fill(list, page.interventions.map(entry));
  layOut();
  box.scrollTop = 0;
}

async function loadOlder() {
  const current = view;
  const page = await load(current, { cursor: current.next });
  if (current !== view) return;
  list.append(...page.interventions.filter(({ id }) => !listed(id)).map(entry));
  Object.assign(current, { next: page.next, opened: list.children.length + MAX_LISTED });
  older.hidden = !page.next;
}

async function load({ filter }, place) {
  const page = await call(`ui/api/interventions?${new URLSearchParams({ ...filter, ...place })}`, { seconds: 30 });
  say($("record-note"), page.trouble);
  return page;
}

function showFailure(error) {
  view.failed = true;
  say($("record-note"), `The record cannot be read. ${error.message}`);
}

const listed = (id) => list.querySelector(`[data-id="${CSS.escape(id)}"]`);

function isBeingRead() {
  const selection = getSelection();
  return box.scrollTop > 0 || list.querySelector(".sample") || (!selection.isCollapsed && list.contains(selection.anchorNode));
}

/** What is being read stays where it is. */
function prepend(entries) {
  if (!entries.length) return;
  const fromBottom = box.scrollTop > 0 && box.scrollHeight - box.scrollTop;
  for (const each of entries.toReversed()) {
    const shown = listed(each.id);
    if (!shown) list.prepend(entry(each));
    else if (each.event === "late_result") shown.querySelector(".results").append(...each.results.map(resultLine).filter(Boolean));
  }
  if (!list.isConnected) layOut();
  if (fromBottom) box.scrollTop = box.scrollHeight - fromBottom;
}

function layOut() {
  older.hidden = !view.next;
  fill(box, list.children.length ? list : nothing(), older);
}

function nothing() {
  if (view.next) return empty("Nothing among the latest entries", "The search has not reached the end of the record.");
  return view.filter.q
    ? empty("No such intervention", "Give a whole id, guard, session, caller or tool. Plain passes are not listed.")
    : empty("Nothing so far", "Each check that a guard flags, or cannot run on, appears here without its content.");
}

function entry(each) {
  const words = each.event.replaceAll("_", " ");
  const [title, tone] = each.results ? decisionOf(each) : (EVENTS[each.event] ?? [words[0].toUpperCase() + words.slice(1), "plain"]);
  const where = h("span.muted", [each.policy, each.position].filter(Boolean).join(" · "));
  const names = ["caller", "tool", "session", "reviewer"].filter((name) => each[name] && !(name === "caller" && each.caller === "default"));
  return h(
    "li",
    { "data-id": each.id },
    h("div.spread", h("span.verdict", h(`strong.dotted.${tone}`, title), where), h("time.muted", clock(each.time))),
    h("div.results", each.results ? each.results.map(resultLine) : h("div.muted", quoted(details(each)))),
    names.length > 0 && h("div.said.muted.small", names.map((name) => h("span", `${name} `, searchFor(each[name])))),
    h("div.muted.small", h("code.id", each.id), each.revision && [" · revision ", h("code", each.revision)]),
    each.sample && view.reviewer && sampleOf(each.id),
  );
}

const searchFor = (name) => h("button.name", { title: "Search for it", onclick: () => find(name) }, quoted(name));

function details({ status, detail, count, approved, right, note, problems, error }) {
  const ruling = { true: "approved", false: "denied" }[approved] ?? { true: "right", false: "wrong" }[right];
  return [status, detail, count && plural(count, "time"), ruling, note, problems?.[0], error].filter(Boolean).join(" · ");
}

function resultLine(result) {
  if (result.passed && !result.errored) return null;
  const score = result.score !== undefined && `score ${Number(result.score).toFixed(2)}`;
  const found = kinds(Object.fromEntries(result.findings.map(({ kind, count }) => [kind, count])));
  const reason = found && result.message?.startsWith("found ") ? null : result.message;
  const why = [reason, found, score].filter(Boolean).join(" · ");
  return h("div.said", h("b", result.name), resultBadge(result), h("span.muted", reasonText(why)));
}

function sampleOf(id) {
  const holder = h("div", h("button.name.small", { onclick: () => show() }, "Review the sample"));
  return holder;

  async function show(right) {
    try {
      const sample = await call(`records/${id}/sample`, { body: right === undefined ? undefined : { right } });
      const mark = (value, label) => h("button", { "aria-pressed": sample.right === value, onclick: () => show(value) }, label);
      const question = h("div.spread", h("span.muted", "Was the guard right?"), h("span.buttons", mark(true, "Right"), mark(false, "Wrong")));
      fill(holder, h("div.sample", h("pre", json(sample.payload, "auto")), question));
    } catch (error) {
      fill(holder, badge(error.message, "errored"));
    }
  }
}
