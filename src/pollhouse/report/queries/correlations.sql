WITH state_labels AS (
    SELECT state, name, if(state = 'DC', state, name) AS state_label FROM core.states
),

ranked_correlations AS (
    SELECT
        matrices.state,
        method,
        cycle,
        list_reverse_sort(list(struct_pack(correlation := round(correlation, 4), other_state := state_label))) AS pairs
    FROM marts.correlation_matrices AS matrices
    JOIN state_labels ON matrices.other_state = state_labels.state
    WHERE cycle = (SELECT max(cycle) FROM marts.correlation_matrices) AND matrices.state <> matrices.other_state
    GROUP BY matrices.state, method, cycle
)

SELECT
    state_label AS state,
    method,
    cycle,
    len(pairs) AS other_states,
    pairs[1].other_state AS closest,
    pairs[1].correlation AS highest,
    pairs[-1].other_state AS furthest,
    pairs[-1].correlation AS lowest,
    to_json(struct_pack(
        other_state := [pair.other_state FOR pair IN pairs],
        correlation := [pair.correlation FOR pair IN pairs]
    )) AS points
FROM ranked_correlations
JOIN state_labels USING (state)
-- The default view is Pennsylvania.
ORDER BY ranked_correlations.state <> 'PA', name, method
