# Shared column definitions. A table uses one by listing the column's name without a definition.
source: VARCHAR | The catalog entry that the row came from; joins to meta.sources.
line: BIGINT | Line of the source file, counting from 1; the row number where the file is not text.
cycle: INTEGER | Election year. A runoff in January belongs to the year before.
office: VARCHAR | president, senate, governor, house or generic_ballot.
state: VARCHAR | Postal code; US for national.
district: INTEGER | Congressional district; null for statewide.
stage: VARCHAR | general or runoff. An all-party first round counts as general.
is_special: BOOLEAN | Whether the election fills the rest of an unexpired term.
election_date: DATE | Election day.
race_id: VARCHAR | The race's id, composed of its cycle, office, state, district and stage, such as 2020-senate-GA-special-runoff; joins to core.races.
poll_id: VARCHAR | The poll, derived from its source's id or its content. One poll can cover several races.
pollster: VARCHAR | The pollster's canonical name, which is the same in all years.
is_banned: BOOLEAN | Whether FiveThirtyEight's ratings ever banned the pollster, for example on suspicion of fabricating polls.
is_in_averages: BOOLEAN | Whether averages, ratings and models use the poll. False if the pollster is banned, or if the field days overlap its next poll of the race.
sponsors: VARCHAR | Who paid for the poll, separated by a vertical bar; null where the source names none.
is_internal: BOOLEAN | Whether it is a campaign's or party's own poll; null where unknown.
mode: VARCHAR | live_phone, automated_phone, online, probability_panel, text, mixed or other; null where unknown.
methodology: VARCHAR | The survey method, as the source describes it.
url: VARCHAR | Where the poll was published; null where the source does not say.
is_provisional: BOOLEAN | Whether the result, or any result that the row is derived from, is an unofficial count.
dem_side_pct: DOUBLE | Share of the Democrat's side, 0-100. That is ind_pct where the race's matchup is ind_rep, and otherwise dem_pct. Null where the race has no two opposing sides, as in dem_dem or rep_only.
rep_side_pct: DOUBLE | Share of the Republican's side, 0-100. That is ind_pct where the race's matchup is dem_ind, and otherwise rep_pct. Null with dem_side_pct.
side_margin: DOUBLE | dem_side_pct minus rep_side_pct, in points. Unlike margin, it covers races with an independent in the top two.
partisan: VARCHAR | democrat or republican where a party or campaign paid for the poll; otherwise null.
start_date: DATE | First field day; null where unknown.
mid_date: DATE | Median field day; the last one where the first is unknown.
end_date: DATE | Last field day; null where the source gives only the median.
sample_size: INTEGER | Respondents; null where unknown.
population: VARCHAR | lv (likely voters), v (voters), rv (registered) or a (adults); null where unknown.
is_tracking: BOOLEAN | True for one release of a rolling sample, which shares respondents with the next; null where the source does not say.
undecided_pct: DOUBLE | Undecided share, 0-100; null where the source does not support one.
undecided_basis: VARCHAR | reported, or remainder (100 minus every listed candidate); null with undecided_pct.
publisher_race_id: VARCHAR | The publisher's id of the race.
study: VARCHAR | bon (Bon, Ballard and Baffour 2019) or shirani_mehr (Shirani-Mehr, Rothschild, Goel and Gelman 2018).
fit: VARCHAR | The variant of the bias model; see marts.bias_diagnostics. president, senate and governor cover every decided cycle, and the others use the data of a paper.
is_weighted: BOOLEAN | Whether the cycle has survey weights. Without them every respondent counts once.
