from neuraldensity.companion.claims import OURS, Claim
from neuraldensity.companion.verdicts import page, tables, tally

MET, MISSED = [0] * 20, [2] * 20


def claim(statement, values, source="Author 1999, Fig. 1"):
    return Claim(statement, source=source, statistic="error", values=values, at_most=1)


def records(*claims):
    return [each.record for each in claims]


def test_a_claim_and_its_change_share_a_row():
    printed = claim("It fits | well", MISSED)
    _, _, row = tables(records(printed, printed.with_change("a smaller step", MET))).splitlines()
    statement, as_printed, changed = row.strip("| ").split(" | ")
    assert statement.startswith(r"It fits \| well (Author 1999, Fig. 1)")
    assert as_printed.startswith("**does not hold**")
    assert changed.startswith("**holds** (a smaller step)")


def test_a_claim_that_is_not_testable_as_printed_shows_the_test_of_its_change():
    printed = Claim("It fits", source="Author 1999, Fig. 1", untestable="the step is lost")
    changed = printed.with_change("our step", MET, statistic="error", at_most=1)
    row = tables(records(printed, changed)).splitlines()[-1]
    assert "*Test:* error, at most 1 | **not testable** (the step is lost) | **holds**" in row


def test_each_claim_of_a_paper_counts_once_and_ours_do_not_count():
    sound, rescued, lost = claim("A", MET), claim("B", MISSED), claim("C", MISSED)
    found = records(
        sound,
        sound,
        sound.with_change("a box", MISSED),
        rescued,
        rescued.with_change("a smaller step", MISSED),
        rescued.with_change("a larger step", MET),
        lost,
        lost.with_change("a smaller step", MISSED),
        claim("D", MET, source=OURS),
    )
    expected = {"holds": 1, "holds with a stated change": 1, "does not hold": 1}
    assert tally(found) == {"Author 1999": expected}
    text = page({"A notebook": found, "One with no claims": []})
    assert "| Author 1999 | 1 | 1 | 1 | 0 | 0 |" in text
    assert "| our own claim | verdict |\n" in text
    assert "One with no claims" not in text
