// Chooses the view, asks for a token when one is needed, and keeps the page in step with the sidecar.
import { Refused, call, hasToken, useToken } from "./api.js";
import * as approvals from "./approvals.js";
import { $, say } from "./dom.js";
import { SLOT_SECONDS } from "./history.js";
import * as overview from "./overview.js";
import * as playground from "./playground.js";
import * as policies from "./policies.js";
import { clock } from "./words.js";

const VIEWS = { overview, playground, policies, approvals };
const ASKING = {
  anyone: ["This sidecar needs a token", "Enter the callers' SIDERAIL_TOKEN, or SIDERAIL_REVIEWER_TOKEN to review calls too."],
  reviewer: ["The queue is for reviewers", "Enter SIDERAIL_REVIEWER_TOKEN. The callers' token cannot approve, or an agent could approve itself."],
};

let latest;
let heardAt;
let locked = document.body.dataset.needsToken === "true";
let polling = false;

const current = () => (Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "overview");

function needed() {
  if (locked) return "anyone";
  return current() === "approvals" && latest?.has_reviewers && !latest.is_reviewer ? "reviewer" : null;
}

function layOut() {
  const [view, asking, wasAsking] = [current(), needed(), !$("sign-in").hidden];
  for (const name of Object.keys(VIEWS)) $(`${name}-view`).hidden = name !== view || Boolean(asking) || !latest;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  document.title = `${view[0].toUpperCase()}${view.slice(1)} · Siderail`;
  $("forget").hidden = !hasToken();
  $("sign-in").hidden = !asking;
  if (asking) {
    say($("token-title"), ASKING[asking][0]);
    say($("token-help"), ASKING[asking][1]);
    if (!wasAsking) $("token").focus();
  } else if (latest) {
    say($("problem-count"), latest.problems.length);
    VIEWS[view].show(latest);
    if (!$("offline").hidden) overview.showDisconnected();
  }
}

function showLink(text, tone, trouble) {
  say($("link"), text);
  $("link").className = `link dotted ${tone}`;
  say($("offline"), trouble);
}

async function refresh() {
  try {
    latest = await call("ui/api/overview");
    heardAt = Date.now();
    overview.record(latest);
    showLink("Live", "passed");
    layOut();
    if (latest.is_reviewer && current() !== "approvals") approvals.count();
    await VIEWS[current()].refresh?.(latest);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    locked = error.status === 401;
    if (locked) {
      useToken("");
      showLink("Locked", "plain");
    } else {
      showLink("Disconnected", "errored", `${error.message} ${heardAt ? `It was last heard at ${clock(heardAt)}. ` : ""}Still trying.`);
    }
    layOut();
  }
}

// A locked page does not ask again by itself, since each refusal counts in the sidecar's metrics.
async function poll() {
  if (locked || polling) return;
  polling = true;
  await refresh().finally(() => (polling = false));
}

$("sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  const token = $("token").value.trim();
  const trouble = await call("ui/api/overview", { as: token }).then(
    ({ is_reviewer }) => needed() === "reviewer" && !is_reviewer && "That is not the reviewers' token.",
    (error) => (error.status === 401 ? "The sidecar does not know that token." : error.message),
  );
  say($("token-error"), trouble);
  if (trouble) return $("token").select();
  $("token").value = "";
  useToken(token);
  locked = false;
  refresh();
});

$("forget").addEventListener("click", () => location.reload());

addEventListener("hashchange", () => {
  approvals.clear();
  layOut();
  if (!locked) refresh();
});

if (locked) showLink("Locked", "plain");
layOut();
poll();
setInterval(poll, SLOT_SECONDS * 1000);
