"""Tables of verdicts: the one that closes a notebook, and the page that gathers them all."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from IPython.display import display

from neuraldensity.companion.claims import (
    DOES_NOT_HOLD,
    FIRST_AUDIT_SEED,
    HOLDS,
    HOLDS_WITH_CHANGE,
    INCONCLUSIVE,
    NOT_TESTABLE,
    OURS,
    Claim,
    ClaimRecord,
    describe_test,
    seeds_needed,
)
from neuraldensity.companion.findings import PAPERS
from neuraldensity.companion.style import markdown_table

OUTCOMES = (HOLDS, HOLDS_WITH_CHANGE, DOES_NOT_HOLD, INCONCLUSIVE, NOT_TESTABLE)

RULE = f"""\
The papers argue mostly from pictures, so we gave each claim a statistic and a threshold. A claim \
**holds** if enough seeds meet the threshold, **does not hold** if as many miss it, and is \
**inconclusive** otherwise. Enough is three quarters, and more than a fair coin would give at the \
5% level: {seeds_needed(20)} of 20, {seeds_needed(10)} of 10, or {seeds_needed(6)} of 6. A single \
measurement with a standard error must be two of them clear of its threshold. A claim is **not \
testable** if it rests on something that our copy of the paper lacks.

**The thresholds are ours, and were set after trials**, as were the changes to the methods. So the \
verdicts come from other seeds, numbered from {FIRST_AUDIT_SEED}, which played no part in that. \
Fresh seeds guard against luck. They do not make a threshold less arbitrary, so each verdict comes \
with what was measured, and they do not renew a real data set. Digits after ≈ can differ between \
processors."""


class Row(NamedTuple):
    """One claim: its record as printed, if it has one, and a record for each change."""

    printed: ClaimRecord | None
    changed: list[ClaimRecord]

    @property
    def first(self) -> ClaimRecord:
        return self.printed or self.changed[0]

    @property
    def outcome(self) -> str:
        """The verdict as printed, unless only a change makes the claim hold."""
        rescued = any(record["verdict"] == HOLDS_WITH_CHANGE for record in self.changed)
        if rescued and self.first["verdict"] != HOLDS:
            return HOLDS_WITH_CHANGE
        return self.first["verdict"]


def rows(records: Iterable[ClaimRecord]) -> list[Row]:
    """Gather the records that share a statement and a source. One shown twice counts once."""
    claims: dict[tuple[str, str], dict[str, ClaimRecord]] = {}
    for record in records:
        claims.setdefault((record["statement"], record["source"]), {})[record["change"]] = record
    return [Row(versions.pop("", None), list(versions.values())) for versions in claims.values()]


def paper_of(record: ClaimRecord) -> str:
    return record["source"].partition(",")[0]


def tally(records: Iterable[ClaimRecord]) -> dict[str, Counter[str]]:
    """For each paper, how many of its own claims had each outcome."""
    counts: dict[str, Counter[str]] = {}
    for row in rows(records):
        if paper_of(row.first) != OURS:
            counts.setdefault(paper_of(row.first), Counter())[row.outcome] += 1
    return dict(sorted(counts.items(), key=lambda item: item[0]))


def _result(record: ClaimRecord) -> str:
    verdict = HOLDS if record["verdict"] == HOLDS_WITH_CHANGE else record["verdict"]
    reasons = "; ".join(text for text in (record["change"], record["untestable"]) if text)
    lines = [f"**{verdict}**" + (f" ({reasons})" if reasons else ""), record["measured"]]
    return "<br>".join(line for line in lines if line)


def _table(claims: Sequence[Row], header: Sequence[str]) -> str:
    lines = [list(header)]
    for row in claims:
        claim = f"{row.first['statement']} ({row.first['source']})".removesuffix(f" ({OURS})")
        test = next(filter(None, map(describe_test, [row.first, *row.changed])), "")
        lines.append(
            [
                claim + (f"<br>*Test:* {test}" if test else ""),
                _result(row.printed) if row.printed else "",
                "<br><br>".join(map(_result, row.changed)),
            ]
        )
    has_changes = any(row.changed for row in claims)
    return markdown_table([line if has_changes else line[:-1] for line in lines])


def tables(records: Iterable[ClaimRecord]) -> str:
    """In Markdown, a table of the papers' claims, and one of ours."""
    claims = rows(records)
    groups = {
        ("the paper's claim", "as printed", "with a change"): [
            row for row in claims if paper_of(row.first) != OURS
        ],
        ("our own claim", "verdict", "with a change"): [
            row for row in claims if paper_of(row.first) == OURS
        ],
    }
    return "\n\n".join(_table(group, header) for header, group in groups.items() if group)


def closing_table(*claims: Claim) -> None:
    """Show all of a notebook's verdicts, and record them for the verdicts page."""
    records = [claim.record for claim in claims]
    plain = "\n".join(f"{claim.statement}: {claim.verdict}" for claim in claims)
    shown = {"text/markdown": tables(records), "text/plain": plain}
    display(shown, metadata={"claims": records}, raw=True)


def page(notebooks: Mapping[str, Sequence[ClaimRecord]]) -> str:
    """The verdicts page, in Markdown. Each key is a notebook's heading, such as a link to it."""
    counts = tally(record for records in notebooks.values() for record in records)
    count_rows = [[paper, *(str(each[o]) for o in OUTCOMES)] for paper, each in counts.items()]
    parts = [
        "# Replication verdicts",
        *(f"**{paper.title}** ({name}). {paper.findings}" for name, paper in PAPERS.items()),
        "## The count",
        "Each of the papers' own claims counts once, and ours do not count. Claims differ in "
        "weight, so this is an index to the tables below, and no score.",
        markdown_table([["paper", "holds as printed", *OUTCOMES[1:]], *count_rows]),
        "## How a verdict is reached",
        RULE,
        "`./reproduce.sh` writes this page from the notebooks' results.",
    ]
    for heading, records in notebooks.items():
        if records:
            parts += [f"## {heading}", tables(records)]
    return "\n\n".join(parts) + "\n"
