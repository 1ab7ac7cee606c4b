"""The sample's true parameters. All are arbitrary, and tests check that the models recover them."""

from collections.abc import Mapping
from dataclasses import dataclass

DECIDED_CYCLES = range(2004, 2025, 2)
# The cycle that has polls but no results.
UPCOMING_CYCLE = 2026
SURVEY_CYCLES = range(2008, 2025, 2)
BANNED_POLLSTER = "Synthetic Banned Pollster"


@dataclass(frozen=True)
class CycleParameters:
    """The parameters that all of a cycle's polls share."""

    # Points of margin by which every poll overstates the Democrat, excluding the effect of the undecided.
    bias: float
    undecided_pct: float
    # The share of the undecided who vote Democratic.
    undecided_break: float = 0.5

    @property
    def mean_error(self) -> float:
        """The expected error in margin of a nonpartisan likely-voter poll with no house effect."""
        return self.bias + self.undecided_pct * (1 - 2 * self.undecided_break)


@dataclass(frozen=True)
class StateErrorScales:
    """Standard deviations, in points of margin, of the errors that polls share, drawn in each cycle."""

    # Shared by the states of a census region.
    region: float
    # Per standard deviation of the white working-class share.
    demographic: float
    # Shared by the races of one state.
    state: float
    # Shared by the polls of one race.
    race: float


@dataclass(frozen=True)
class TurnoutLogit:
    """Log-odds of a validated vote. Categories are those of the respondent format."""

    intercept: float
    midterm: float
    intent: Mapping[str, float]
    voted_last: float
    interest: Mapping[str, float]
    per_decade_over_50: float
    # For Democrats and Republicans, leaners included. It is why stated intent overstates the Democrat.
    party: Mapping[str, float]


@dataclass(frozen=True)
class Truth:
    """All parameters. Effects on polls are in points of margin, positive if the Democrat is overstated."""

    cycles: Mapping[int, CycleParameters]
    # Of the regular pollsters. The occasional ones have none.
    house_effects: Mapping[str, float]
    state_errors: StateErrorScales
    likely_minus_registered: float
    # Towards the party that sponsored the poll.
    partisan_effect: float
    # The standard deviation of a poll's independent non-sampling error.
    excess_sd: float
    turnout: TurnoutLogit


def format_pollster_name(number: int) -> str:
    """Return the name of the synthetic pollster with this `number`, which starts at 1."""
    return f"Synthetic Pollster {number:02}"


_HOUSE_EFFECTS = (0.0, 2.5, -2.5, 1.0, -1.0, 0.0, 4.0, -4.0, 0.5, -0.5, 1.5, -1.5)

TRUTH = Truth(
    cycles={
        2004: CycleParameters(bias=0.5, undecided_pct=4),
        2006: CycleParameters(bias=-2, undecided_pct=5),
        2008: CycleParameters(bias=1, undecided_pct=5),
        2010: CycleParameters(bias=2.5, undecided_pct=6),
        2012: CycleParameters(bias=-3, undecided_pct=4),
        2014: CycleParameters(bias=1.5, undecided_pct=6),
        2016: CycleParameters(bias=-1, undecided_pct=10, undecided_break=0.15),
        2018: CycleParameters(bias=-1.5, undecided_pct=5),
        2020: CycleParameters(bias=3.5, undecided_pct=4),
        2022: CycleParameters(bias=-0.5, undecided_pct=5),
        2024: CycleParameters(bias=-2.5, undecided_pct=4),
        2026: CycleParameters(bias=1, undecided_pct=7),
    },
    house_effects={
        format_pollster_name(number): effect for number, effect in enumerate(_HOUSE_EFFECTS, start=1)
    },
    state_errors=StateErrorScales(region=2, demographic=1.5, state=1.5, race=1),
    likely_minus_registered=-2,
    partisan_effect=4,
    excess_sd=1,
    turnout=TurnoutLogit(
        intercept=-0.1,
        midterm=-0.4,
        intent={
            "already_voted": 0.6,
            "definitely": 0.0,
            "plan_early": 0.0,
            "probably": -1.2,
            "undecided": -2.0,
            "no": -2.8,
        },
        voted_last=1.2,
        interest={"most": 0.4, "some": 0.0, "now_and_then": -0.3, "hardly": -0.6},
        per_decade_over_50=0.25,
        party={"democrat": -0.1, "independent": -0.2, "republican": 0.15},
    ),
)
