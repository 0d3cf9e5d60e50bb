"""A report as one HTML file that loads nothing and runs nothing."""

from collections.abc import Iterator
from importlib.resources import files

from siderail.evaluation.listing import Listing
from siderail.evaluation.measurement import Report
from siderail.evaluation.reports import tables
from siderail.evaluation.reports.charts import charts
from siderail.evaluation.reports.markup import Html, tag

_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)
_OPEN_UP_TO = 25


def page(report: Report) -> str:
    style = Html(files(__package__).joinpath("page.css").read_text(encoding="utf-8"))
    head = tag("head", _HEAD, tag("title", tables.title(report)), tag("style", style))
    return "<!doctype html>\n" + tag("html", head, tag("body", tag("main", *_sections(report))), lang="en") + "\n"


def _sections(report: Report) -> Iterator[Html]:
    lead = tag("p", tables.summary(report), class_="fail" if report.could_not_check.total else "")
    yield tag("header", tag("p", "Siderail evaluation", class_="brand"), tag("h1", tables.title(report)), lead)
    for gate in report.gates:
        word = "pass" if gate.passed else "fail"
        yield tag("p", tag("b", word.upper(), class_=word), gate.message, class_="gate")
    if accuracy := report.accuracy:
        scores = accuracy.spans or accuracy.rows
        unit = " of spans" if accuracy.spans else ""
        rates = {
            f"Recall{unit}": scores.recall,
            f"Precision{unit}": scores.precision,
            "False-positive rate": accuracy.rows.false_positive_rate,
        }
        cards = [
            tag(
                "div", tag("h2", name), tag("strong", tables.share(rate)), tag("p", f"{tables.interval(rate)}, {count}")
            )
            for name, rate in rates.items()
            if rate and (count := tables.counts(rate))
        ]
        yield tag("div", *cards, class_="cards")
        for sweep in accuracy.sweeps:
            yield tag("div", *charts(sweep, accuracy.guards[sweep.guard].scores), class_="cards")
    if advice := tables.hint(report):
        yield tag("p", advice)
    yield from map(_table, tables.tables(report))
    for name, listing in tables.listings(report):
        yield _listing(name, listing)
    data = [[file.file, f"{file.rows:,}", file.sha256[:16]] for file in report.data]
    yield _table(tables.Table(["Data", "Rows", "SHA-256"], data))


def _table(table: tables.Table) -> Html:
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in table.head)))
    rows = [tag("tr", tag("th", name, scope="row"), *(tag("td", c) for c in cells)) for name, *cells in table.rows]
    return tag("section", tag("table", head, tag("tbody", *rows)))


def _listing(name: str, listing: Listing) -> Html:
    items = [
        tag("li", tag("code", f"{entry.file}:{entry.line}"), tag("span", entry.note), tag("p", entry.text or ""))
        for entry in listing.listed
    ]
    if more := listing.total - len(items):
        items.append(tag("li", f"and {more:,} more"))
    opened = {"open": ""} if len(items) <= _OPEN_UP_TO else {}
    return tag("details", tag("summary", f"{name} ({listing.total:,})"), tag("ul", *items), **opened)
