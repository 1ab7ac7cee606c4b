"""Parsing of a poll's pollster, sponsor and mode. `sql/staging/pollsters` assigns canonical names."""

import re
from typing import NamedTuple

from pollhouse.domain.normalization import normalize_name
from pollhouse.sources.elections.parties import parse_party

_FOOTNOTE_MARKS = re.compile(r"\[[^\[\]]{0,20}\]|[*†‡§^¹²³⁰⁴-⁹]")
# A party and an optional sponsor. HuffPost writes `PPP (D-Vote Vets)`, and one study `PPP(DVoteVets)`.
_AFFILIATION = re.compile(
    r"\s*\((?P<party>D|R|Dem|Rep|GOP|Democrat(?:ic)?|Republican)\.?(?:\s*[-\u2013:]\s*(?P<sponsor>[^()]+))?\)"
    r"|(?<! )\((?P<compact_party>[DR])(?P<compact_sponsor>[A-Z][^() ]*)\)"
)
# A method has the first mode whose pattern it contains.
_MODE_PATTERNS = {
    "text": r"text|sms|mms",
    "other": r"(?<!e)(?<!e-)mail|face.to.face|in.person",
    "automated_phone": r"ivr|automated|robo|interactive voice",
    "live_phone": r"live|phone|cati|cell|landline",
    "probability_panel": r"(?<!non)(?<!non.)probability|knowledge ?panel|amerispeak",
    "online": r"online|internet|web|panel|e-?mail|\bapp\b|opt.in",
    "mixed": r"mix|multi|hybrid",
}


class PollsterLabel(NamedTuple):
    """The parts of a value in a file's `pollster` column."""

    pollster: str
    party: str | None
    sponsor: str | None


def parse_pollster_label(text: str) -> PollsterLabel:
    """Split a label such as `Cygnal (R-Club A)[42]` into Cygnal, republican and Club A."""
    label = normalize_name(_FOOTNOTE_MARKS.sub("", text)) or normalize_name(text)
    affiliations = list(_AFFILIATION.finditer(label))
    party_labels = [match["party"] or match["compact_party"] for match in affiliations]
    sponsors = [match["sponsor"] or match["compact_sponsor"] for match in affiliations]
    return PollsterLabel(
        pollster=_AFFILIATION.sub("", label).strip() or label,
        party=parse_sponsor_party(",".join(party_labels)),
        sponsor=next((sponsor.strip() for sponsor in sponsors if sponsor), None),
    )


def parse_sponsor_party(party_list: str) -> str | None:
    """Return the only major party in a list such as `REP,REF`. A poll that both sponsored is not partisan."""
    major_parties = {parse_party(label) for label in re.split("[,/|;]", party_list)} - {"other"}
    return major_parties.pop() if len(major_parties) == 1 else None


def parse_mode(methodology: str) -> str | None:
    """Return one mode for a list of methods such as `Live Phone/Text-to-Web`, or None if none is known."""
    methods = re.split(r"[/,;&+]| and ", methodology.lower())
    modes = {_classify_method(method) for method in methods} - {None}
    if modes == {"online", "probability_panel"}:
        return "online"
    return "mixed" if len(modes) > 1 else next(iter(modes), None)


def _classify_method(method: str) -> str | None:
    return next((mode for mode, pattern in _MODE_PATTERNS.items() if re.search(pattern, method)), None)
