"""The results as a table, with whatever has been measured so far."""

from collections.abc import Iterator

from benchmarks.translator.parts import BEAMS, SIDES, WIRINGS
from benchmarks.translator.task import Result

Row = tuple[str, str, str, str]


def table(results: Result) -> str:
    rows = [("measure", "ours", "JoeyNMT", "ours / JoeyNMT"), ("---",) * 4]
    rows += [*_speed(results), *_race(results), *_decoding(results), *_ours_alone(results)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _both(results: Result, name: str) -> list[Result]:
    found = [results.get(f"{name}/{side}", {}) for side in SIDES]
    return found if all(found) else []


def _compared(label: str, sides: list[Result], name: str, form: str = ",.0f") -> Row:
    ours, joey = (side[name] for side in sides)
    return label, format(ours, form), format(joey, form), f"{ours / joey:.2f}" if joey else ""


def _speed(results: Result) -> Iterator[Row]:
    for name, wiring in WIRINGS.items():
        if sides := _both(results, f"speed/{name}"):
            label = f"{name.title()}, {wiring['score']} score"
            yield _compared(f"{label}: target tokens a second", sides, "tokens_per_second")
            yield _compared(f"{label}: parameters", sides, "parameters")


def _race(results: Result) -> Iterator[Row]:
    if not (sides := _both(results, "race")):
        return
    ours, joey = sides
    times = [f"{'' if side['reached'] else 'over '}{side['seconds']:.0f}" for side in sides]
    bound = {(True, True): "", (True, False): "under ", (False, True): "over "}.get(
        (ours["reached"], joey["reached"])
    )
    ratio = "unknown" if bound is None else f"{bound}{ours['seconds'] / joey['seconds']:.2f}"
    yield f"seconds of training to dev BLEU {results['plan']['goal']:g}", times[0], times[1], ratio
    yield _compared("dev BLEU by then", [side["curve"][-1] for side in sides], "bleu", ".1f")
    yield _compared("target tokens by then", sides, "tokens")
    yield _compared("parameters of these models", sides, "parameters")


def _decoding(results: Result) -> Iterator[Row]:
    for beam in BEAMS:
        if sides := _both(results, f"decode/{beam}"):
            label = "greedy" if beam == 1 else f"beam {beam}"
            yield _compared(f"{label}: sentences a second", sides, "sentences_per_second")
            yield _compared(f"{label}: dev BLEU", sides, "bleu", ".1f")


def _ours_alone(results: Result) -> Iterator[Row]:
    counts = [result for key, result in results.items() if key.startswith("flops/")]
    for name in WIRINGS:
        speed, count = (results.get(f"{part}/{name}/ours") for part in ("speed", "flops"))
        if speed and count:
            reached = speed["tokens_per_second"] * count["flops_per_token"] / 1e9
            machine = max(each["machine_flops_per_second"] for each in counts) / 1e9
            share = f"{reached / machine:.0%}, {reached:.0f} of {machine:.0f} GFLOP/s"
            yield f"{name.title()}: share of the matrix-product rate", share, "", ""
            label = f"{name.title()}: the optimiser's part of that arithmetic"
            yield label, f"{count['in_optimizer']:.0%}", "", ""
    if train := results.get("train"):
        label = f"`train --minutes {results['plan']['train_minutes']:g}`"
        if test := train["scores"].get("test"):
            yield f"{label}: test BLEU, {test['search']}", f"{test['bleu']:.1f}", "", ""
            yield f"{label}: test BLEU, beam 5", f"{test['bleu_beam_5']:.1f}", "", ""
        yield f"{label}: peak memory, MB", f"{train['peak_megabytes']:,.0f}", "", ""
        yield f"{label}: seconds from start to end", f"{train['seconds']:.0f}", "", ""
