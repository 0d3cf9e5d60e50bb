import { chart, peakOf } from "./chart.js";
import { $, draw, empty, fill, h, offer, say } from "./dom.js";
import { History, SLOTS, sum } from "./history.js";
import * as interventions from "./interventions.js";
import { reasonText } from "./text.js";
import { OUTCOMES, clock, number, plural, rate, shadowBadge } from "./words.js";

const DEGRADED_SECONDS = 300;
const history = new History();
let latest;
let rows = new Map();

const seriesOf = ({ policy, name, enforced }) => JSON.stringify([policy, name, enforced]);
const lastMinute = (slots) => sum(slots.slice(-SLOTS / 2));

$("watched").addEventListener("change", () => show(latest));

/** Called on every view, so that the charts have no gap on coming back. */
export function record(overview) {
  const totals = [...overview.checks, ...overview.guards].map((row) => [seriesOf(row), row.counts]);
  history.add(overview.instance, new Map(totals), Date.now());
}

export const refresh = interventions.refresh;

export function show(overview) {
  latest = overview;
  offer($("watched"), [["", "All"], ...overview.policies.map(({ name }) => [name, name])]);
  const watched = ({ policy }) => [policy, ""].includes($("watched").value);
  const [checks, guards] = [overview.checks.filter(watched), overview.guards.filter(watched)];
  const errors = overview.last_errors.filter(watched).sort((a, b) => b.time - a.time);
  const slots = history.rates(...checks.map(seriesOf)).map((slot) => slot && { ...slot, ...byOutcome(slot) });
  const totals = sum(checks.map(({ counts }) => counts));
  showHealth(health(overview, errors, totals, lastMinute(slots)));
  showErrors(errors);
  showTraffic(totals, slots, overview.refused);
  showProxy(overview.proxy);
  showGuards(overview.policies, guards);
}

export function showDisconnected() {
  showHealth(["Out of contact", "plain", "These are the last figures that the sidecar gave."]);
}

function byOutcome({ allow = 0, reask = 0, pending = 0, block = 0 }) {
  return { passed: allow, intervened: reask + pending, blocked: block };
}

function health({ problems }, errors, totals, recent) {
  const failing = errors.filter(({ seconds_ago }) => seconds_ago < DEGRADED_SECONDS);
  if (failing.length) {
    const names = [...new Set(failing.map(({ name }) => name))].join(", ");
    return ["Degraded", "errored", `Could not run on some checks in the last five minutes: ${names}.`];
  }
  if (problems.length) {
    return ["Serving the last good policies", "intervened", "The policy folder does not load. See Policies for why."];
  }
  if (recent.passed || recent.intervened || recent.blocked) {
    return ["Guarding", "passed", "Checks are coming in, and no guard has failed to run in the last five minutes."];
  }
  if (totals.degraded) {
    return ["Waiting for checks", "errored", `Since the start, a guard could not run in ${plural(totals.degraded, "check")}.`];
  }
  return ["Waiting for checks", "plain", "The charts move as soon as an agent sends one."];
}

function showHealth([title, tone, detail]) {
  $("health").className = `dotted ${tone}`;
  say($("health"), title);
  say($("health-detail"), detail);
}

/** Each guard's last error comes from the sidecar, so it shows whenever the page was opened. */
function showErrors(errors) {
  const line = ({ policy, name, time, message, id }) =>
    h("li", h("b", name), ` in ${policy}, at ${clock(time * 1000)}: `, reasonText(message), " ", h("button.name", { onclick: () => interventions.find(id) }, "Show"));
  const list = () => h("div.notice.errored.last-errors", h("h3", "The last error of each guard"), h("ul", errors.map(line)));
  draw($("errors"), errors.map(({ id, name }) => [id, name]), () => errors.length > 0 && list());
}

function showTraffic(totals, slots, refused) {
  const { passed, intervened, blocked } = byOutcome(totals);
  const all = passed + intervened + blocked;
  const tile = (label, tone, count = 0) => {
    const share = count && count < all / 1000 ? "<0.1%" : `${((100 * count) / all).toFixed(1)}%`;
    return h("div", h(`dt.dotted.${tone}`, label), h("dd", h("b", number(count)), all > 0 && h("span", share)));
  };
  const statuses = Object.entries(refused).map(([status, count]) => `${status} ×${number(count)}`);
  const refusals = Object.values(refused).reduce((total, count) => total + count, 0);
  draw($("totals"), [totals, refused], () => [
    tile("Allowed", "passed", passed),
    tile("Masked or rewritten", "intervened", totals.modified),
    tile("Held or asked again", "intervened", intervened),
    tile("Blocked", "blocked", blocked),
    tile("Degraded", "errored", totals.degraded),
    h("div", { title: "Requests under any policy that got no verdict" }, h("dt.dotted.errored", "Refused, not checked"), h("dd", h("b", number(refusals)), h("span", statuses.join(", ")))),
  ]);
  fill($("traffic"), chart(slots, 128));
  say($("peak"), peakOf(slots) && `peak ${rate(peakOf(slots))}`);
}

function showProxy(proxy) {
  const tile = (label, tone, figure) => h("div", h(`dt.dotted.${tone}`, label), h("dd", h("b", figure)));
  const count = (...outcomes) => number(outcomes.reduce((total, outcome) => total + (proxy.outcomes[outcome] ?? 0), 0));
  const time = (seconds) => (seconds === null ? "–" : seconds < 1 ? `${(seconds * 1000).toFixed(1)} ms` : `${seconds.toFixed(1)} s`);
  const tiles = () => [
    tile("Answered through the proxy", "passed", count("allowed")),
    tile("Blocked or held", "blocked", count("blocked", "pending")),
    tile("Failed at the provider", "errored", count("provider_error")),
    tile("Mean time in Siderail", "plain", time(proxy.own_seconds)),
    tile("Mean time at the provider", "plain", time(proxy.provider_seconds)),
  ];
  draw($("proxy"), proxy, () => Boolean(proxy) && h("dl.card.totals.proxy", { title: "Requests under any policy" }, tiles()));
}

function showGuards(policies, counted) {
  const groups = [...Map.groupBy(counted, ({ policy }) => policy)].sort(([a], [b]) => a.localeCompare(b));
  const listed = groups.map(([policy, guards]) => [policy, inFileOrder(policies, policy, guards)]);
  draw($("guards"), [listed.map(([, guards]) => guards.map(seriesOf)), sampleCommand()], () => table(listed));
  for (const guard of listed.flatMap(([, guards]) => guards)) {
    const [, drawing, ...cells] = rows.get(seriesOf(guard)).cells;
    fill(drawing, chart(history.rates(seriesOf(guard)), 26));
    OUTCOMES.forEach((outcome, index) => {
      say(cells[index], number(guard.counts[outcome] ?? 0));
      cells[index].className = `figure ${guard.counts[outcome] ? outcome : "none"}`;
    });
  }
}

/** A guard that has never run is listed too, since silence is worth seeing. Those since removed come last. */
function inFileOrder(policies, policy, counted) {
  const loaded = policies.find(({ name }) => name === policy)?.guards ?? [];
  const silent = loaded.map(({ name, blocking }) => ({ policy, name, enforced: blocking, counts: {} }));
  return [...new Map([...silent, ...counted].map((guard) => [seriesOf(guard), guard])).values()];
}

function table(listed) {
  rows = new Map(listed.flatMap(([, guards]) => guards.map((guard) => [seriesOf(guard), row(guard)])));
  if (!rows.size) {
    return empty("No guard has run yet", "Point an agent at this sidecar, or send a check:", h("code", sampleCommand()));
  }
  const head = [h("th", "Guard"), h("th", "Last 2 minutes"), OUTCOMES.map((tone) => h("th.figure", h(`span.dotted.${tone}`, tone)))];
  const body = ([policy, guards]) =>
    h("tbody", h("tr.group", h("th", { colspan: 6, scope: "rowgroup" }, policy)), guards.map((guard) => rows.get(seriesOf(guard))));
  return h("table.guards", h("thead", h("tr", head)), listed.map(body));
}

function sampleCommand() {
  const names = latest.policies.map(({ name }) => name);
  const policy = $("watched").value || (names.includes("default") ? undefined : names[0]);
  const body = JSON.stringify({ payload: "Write to dana@example.com", policy }).replaceAll("'", "'\\''");
  const token = latest.needs_token ? ' -H "Authorization: Bearer $SIDERAIL_TOKEN"' : "";
  return `curl ${new URL("check/input", location)}${token} -d '${body}'`;
}

function row({ name, enforced }) {
  const button = h("button.name", { title: "Show its interventions", onclick: () => interventions.find(name) }, name);
  const about = enforced ? {} : { class: "shadow", title: "Not enforced: this is what it would have done" };
  return h("tr", about, h("th", { scope: "row" }, button, !enforced && shadowBadge()), h("td"), OUTCOMES.map(() => h("td")));
}
