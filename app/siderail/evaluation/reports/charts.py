"""A sweep as SVG."""

from collections.abc import Callable, Iterator, Sequence

from siderail.evaluation.rates import Rate, Scores
from siderail.evaluation.reports.markup import Html, tag
from siderail.evaluation.reports.tables import share
from siderail.evaluation.sweep import Point, Sweep

_LEFT, _TOP, _WIDTH, _HEIGHT = 48, 12, 396, 270
_TICKS = (0, 0.25, 0.5, 0.75, 1)
_SERIES: dict[str, Callable[[Scores], Rate | None]] = {
    "Recall": lambda scores: scores.recall,
    "Precision": lambda scores: scores.precision,
    "False-positive rate": lambda scores: scores.false_positive_rate,
}


def charts(sweep: Sweep, actual: Scores) -> Iterator[Html]:
    """`actual` is how the guard fares as the policy has it."""
    yield _by_threshold(sweep)
    if sweep.area_under_curve is not None:
        yield _trade_off(sweep, actual)


def _by_threshold(sweep: Sweep) -> Html:
    low, high = min(0, sweep.points[0].threshold), max(1, sweep.points[-1].threshold)

    def across(threshold: float) -> float:
        return (threshold - low) / (high - low)

    marks, legend = [], []
    for number, (name, read) in enumerate(_SERIES.items()):
        rates = [(across(point.threshold), rate) for point in sweep.points if (rate := read(point.scores))]
        if rates:
            band = [(x, rate.high) for x, rate in rates] + [(x, rate.low) for x, rate in reversed(rates)]
            marks.append(tag("polygon", class_=f"band s{number}", points=_path(band)))
            marks.append(tag("polyline", class_=f"line s{number}", points=_path([(x, r.value) for x, r in rates])))
            legend.append(tag("span", name, class_=f"key s{number}"))
    if sweep.threshold is not None:
        x = across(sweep.threshold)
        marks.append(tag("polyline", class_="now", points=_path([(x, 0), (x, 1)])))
        legend.append(tag("span", f"Current: {sweep.threshold:g}", class_="key now"))
    ticks = [f"{low + tick * (high - low):g}" for tick in _TICKS]
    return _figure(f"{sweep.guard} at each threshold", "Threshold", ticks, marks, legend)


def _trade_off(sweep: Sweep, actual: Scores) -> Html:
    curve = [(1.0, 1.0), *(_place(point.scores) for point in sweep.points), (0.0, 0.0)]
    marks = [
        tag("polygon", class_="band s0", points=_path([*curve, (1, 0)])),
        tag("polyline", class_="now", points=_path([(0, 0), (1, 1)])),
        tag("polyline", class_="line s0", points=_path(curve)),
        tag("circle", class_="current", r=5.5, **_centre(actual)),
        *(
            tag("circle", tag("title", _tip(point)), class_="spot", r=5, **_centre(point.scores))
            for point in sweep.points
        ),
    ]
    legend = [
        tag("span", f"Area under the curve: {sweep.area_under_curve:.3f}", class_="key s0"),
        tag("span", "As configured", class_="key dot"),
    ]
    ticks = [f"{tick:.0%}" for tick in _TICKS]
    return _figure("Recall against false alarms", "False-positive rate", ticks, marks, legend)


def _tip(point: Point) -> str:
    recall, alarms = share(point.scores.recall), share(point.scores.false_positive_rate)
    return f"Threshold {point.threshold:g}: recall {recall}, false alarms {alarms}"


def _place(scores: Scores) -> tuple[float, float]:
    alarms, recall = scores.false_positive_rate, scores.recall
    return alarms.value if alarms else 0, recall.value if recall else 0


def _pixels(x: float, y: float) -> tuple[float, float]:
    return round(_LEFT + x * _WIDTH, 1), round(_TOP + (1 - y) * _HEIGHT, 1)


def _centre(scores: Scores) -> dict[str, float]:
    return dict(zip(("cx", "cy"), _pixels(*_place(scores)), strict=True))


def _path(points: Sequence[tuple[float, float]]) -> str:
    return " ".join("{},{}".format(*_pixels(x, y)) for x, y in points)


def _figure(name: str, axis: str, ticks: list[str], marks: list[Html], legend: list[Html]) -> Html:
    frame = [tag("text", axis, x=_LEFT + _WIDTH / 2, y=_TOP + _HEIGHT + 40, text_anchor="middle")]
    for tick, label in zip(_TICKS, ticks, strict=True):
        x, y = _pixels(tick, tick)
        frame += [
            tag("polyline", class_="grid", points=_path([(0, tick), (1, tick)])),
            tag("text", f"{tick:.0%}", x=_LEFT - 8, y=y + 4, text_anchor="end"),
            tag("text", label, x=x, y=_TOP + _HEIGHT + 20, text_anchor="middle"),
        ]
    drawing = tag("svg", *frame, *marks, viewBox="0 0 464 330", role="img", aria_label=name)
    return tag("figure", tag("h2", name), drawing, tag("figcaption", *legend))
