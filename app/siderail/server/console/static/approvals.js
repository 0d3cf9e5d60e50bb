// A card never moves or vanishes while the queue is open, so a click cannot land on another call than the one read.
import { call } from "./api.js";
import { $, badge, draw, empty, fill, h, say } from "./dom.js";
import { json, quoted, reasonText } from "./text.js";
import { clock, plural } from "./words.js";

const PAGE = 20;
const ENDINGS = { approved: ["Approved", "passed"], spent: ["Approved, and used", "passed"], denied: ["Denied", "blocked"] };
const LONG = 400;
const waiting = new Map();
let wanted = PAGE;

$("more-calls").addEventListener("click", () => {
  wanted += PAGE;
  refresh({ is_reviewer: true });
});

export function clear() {
  waiting.clear();
  wanted = PAGE;
  say($("more-calls"), "");
  fill($("queue"));
  note();
}

export function show({ has_reviewers }) {
  if (has_reviewers) return;
  say($("queue-size"), "");
  note("Nobody can review yet", "Start the sidecar with SIDERAIL_REVIEWER_TOKEN. Until then, a call that needs an approval is blocked.");
}

/** For the other views, which show only how many are waiting. */
export async function count() {
  say($("waiting-count"), await call("approvals?limit=1").then(({ total }) => total, () => ""));
}

export async function refresh({ is_reviewer }) {
  if (!is_reviewer) return;
  let approvals, total;
  try {
    ({ approvals, total } = await firstCalls());
  } catch (error) {
    return note("The queue cannot be read", error.message);
  }
  say($("waiting-count"), total);
  say($("queue-size"), total && `${plural(total, "call")} waiting.`);
  say($("more-calls"), total > approvals.length && `Show more: ${plural(total - approvals.length, "call")} not listed`);
  if (total || $("queue").children.length) note();
  else note("No call is waiting", "A tool call that fails a guard with the action approve appears here.");
  const listedUntil = total > approvals.length ? approvals.at(-1)?.expires_at : "never";
  for (const { review, lookUp } of waiting.values()) {
    if (review.expires_at < listedUntil && !approvals.some(({ id }) => id === review.id)) lookUp();
  }
  for (const review of approvals) if (!shown(review)) $("queue").append(card(review));
}

async function firstCalls() {
  const approvals = [];
  for (;;) {
    const page = await call(`approvals?offset=${approvals.length}&limit=${Math.min(wanted - approvals.length, 100)}`);
    approvals.push(...page.approvals);
    if (!page.approvals.length || approvals.length >= Math.min(wanted, page.total)) return { approvals, total: page.total };
  }
}

// A retried call is asked about again under the same id, so the time tells two requests apart.
const keyOf = ({ id, created_at }) => `${id} ${created_at}`;
const shown = (review) => [...$("queue").children].some((card) => card.dataset.key === keyOf(review));

function note(...words) {
  draw($("queue-note"), words, () => words.length > 0 && h("div.card", empty(...words)));
}

function card(review) {
  const status = h("span.status", { role: "status", tabindex: -1 });
  const buttons = h(
    "span.buttons",
    h("button", { onclick: () => decide(false) }, "Deny"),
    h("button.primary", { onclick: () => decide(true) }, "Approve"),
  );
  let deciding = false;
  const element = h(
    "article.card.review",
    { "data-key": keyOf(review) },
    h("header", h("h2", quoted(review.tool ?? "An unnamed tool")), h("span.muted.small", `expires ${clock(review.expires_at)}`)),
    h("div.padded", facts(review), shownWhole(review.arguments), review.context && [h("h3", "Context"), shownWhole(review.context)]),
    h("footer.spread", status, buttons),
  );
  fill(status, h("code.muted.small", review.id));
  waiting.set(keyOf(review), { review, lookUp });
  return element;

  function end(text, tone) {
    waiting.delete(keyOf(review));
    element.classList.add("ended");
    if (buttons.contains(document.activeElement)) status.focus({ preventScroll: true });
    buttons.inert = true;
    fill(status, badge(text, tone));
  }

  /** It has left the queue, and the sidecar knows how. */
  async function lookUp() {
    if (deciding) return;
    const found = await call(`approvals/${review.id}`).catch((error) => error);
    if (deciding || !waiting.has(keyOf(review))) return;
    const [text, tone] = ENDINGS[found.status] ?? [found.status === 404 && "Expired, or erased"];
    if (text) end(found.reviewer ? `${text} (${found.reviewer})` : text, tone);
  }

  async function decide(approve) {
    deciding = true;
    try {
      end(...ENDINGS[(await call(`approvals/${review.id}`, { body: { approve } })).status]);
    } catch (error) {
      if ([404, 409].includes(error.status)) end(error.message);
      else fill(status, badge(`${error.message} Try again.`, "errored"));
    } finally {
      deciding = false;
    }
  }
}

/** Nothing is cut off. A long value scrolls, and says so. */
function shownWhole(value) {
  const box = h("pre", { tabindex: 0 }, json(value));
  const [{ length }, lines] = [box.textContent, box.querySelectorAll(".member").length + box.textContent.split("\n").length];
  return [box, (length > LONG || lines > 14) && h("p.muted.small", `${plural(length, "character")}. Scroll to read them all.`)];
}

function facts({ guards, caller, policy, session, created_at }) {
  const reasons = Object.entries(guards).map(([name, reason]) => h("div", h("b", name), " ", reason && h("span.muted", reasonText(reason))));
  const rows = { "Held by": reasons, Caller: caller !== "default" && caller, Policy: policy, Session: session && quoted(session), Asked: clock(created_at) };
  return h("dl.facts", Object.entries(rows).map(([term, value]) => value && [h("dt", term), h("dd", value)]));
}
