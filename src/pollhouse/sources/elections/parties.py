"""Parsing of party labels, from a one-letter code to a ballot's `(Prefers Democratic Party)`."""

import re
from difflib import get_close_matches

from pollhouse.domain import states

_MAJOR_PARTY_SPELLINGS = {
    "democrat": {"d", "dem", "dems", "democrat", "democrats", "democratic", "dfl", "dnl", "dnpl"},
    "republican": {"r", "re", "rep", "reps", "repub", "republican", "republicans", "gop"},
}
_DISPLAY_NAMES = {"democrat": "Democrat", "democratic": "Democrat", "republican": "Republican"}
# At this cutoff, none of the 700 party names in MIT's returns counts as a misspelling.
_MIN_TYPO_SIMILARITY = 0.8

_STATE_WORDS = "|".join(name.lower() for name in (*states.NAMES.values(), *states.CODES))
# Words that may accompany a major party's name: ballot wording, a state or its affiliate, a fusion party.
_QUALIFIERS = re.compile(
    rf"\b({_STATE_WORDS}"
    r"|party|prefers|preference|registered|nominees?|candidates?|the|of|incumbent|inc|write in"
    r"|not identified on ballot|farm(er)? labor|fl|npl|nonpartisan league"
    r"|working families|wfp?|conservative|con|progressive|prog|independence|liberal)\b"
)
# Minnesota's Republicans used this name from 1975 to 1995.
_FORMER_NAMES = {"independent republican": "republican"}
# Minor parties whose names resemble a major party's.
_SIMILAR_MINOR_PARTIES = re.compile(
    r"\b(democracy|democratic socialists?|socialist democrat\w*|social democrat\w*|national democrat\w*"
    r"|aloha democratic|democratic republican|d r party)\b"
)
_MINOR_PARTIES = re.compile(
    r"^(i|l|g|c|o|u|w|n|wi|un|np|ip|ind|indep|lib|lbt|gre|grn|con|cst|oth|npa|npp|nop|non|una|wfp|ref)$"
    r"|\b(independen|green|constitution|conservative|reform|progressive|socialis|work(ing|ers)"
    r"|non ?partisan|non ?affiliated|unaffiliated|unenrolled|undeclared|petition|write ?in|other|none|no"
    r"|third|minor|forward|natural law|taxpayers|marijuana|peace|unity|alliance|libert|liberal|american)"
)


def parse_party(label: str) -> str:
    """Return `democrat`, `republican` or `other`. In a joint label, the first major party counts."""
    for part in re.split(r"[/,;&+]| and ", label):
        normalized_part = _normalize_party_label(part)
        words = set(_QUALIFIERS.sub("", normalized_part).split())
        for party, spellings in _MAJOR_PARTY_SPELLINGS.items():
            if words and words <= spellings:
                return party
        if renamed_party := _FORMER_NAMES.get(normalized_part.removesuffix(" party")):
            return renamed_party
    return "other"


def suggest_major_party(label: str) -> str | None:
    """Return the major party that `label` resembles but is not, as for `Demcorat` or `MAGA Republican`."""
    if parse_party(label) != "other":
        return None
    for word in _SIMILAR_MINOR_PARTIES.sub("", _normalize_party_label(label)).split():
        if matches := get_close_matches(word, _DISPLAY_NAMES, n=1, cutoff=_MIN_TYPO_SIMILARITY):
            return _DISPLAY_NAMES[matches[0]]
    return None


def is_known_party(label: str) -> bool:
    """Return whether `label` names a major party, a common minor party, or no party."""
    if parse_party(label) != "other":
        return True
    normalized_label = _normalize_party_label(label)
    return bool(_MINOR_PARTIES.search(normalized_label) or _SIMILAR_MINOR_PARTIES.search(normalized_label))


def _normalize_party_label(label: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", label.casefold().replace("g.o.p", "gop")))
