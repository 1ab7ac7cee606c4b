WITH preferred_features AS (
    SELECT state, name, region, division, feature, value
    FROM raw.state_features
    JOIN staging.source_ranks USING (source)
    QUALIFY row_number() OVER (PARTITION BY state, feature ORDER BY source_rank) = 1
)

PIVOT preferred_features
ON feature IN (
    'latitude', 'longitude', 'white_pct', 'black_pct', 'hispanic_other_pct', 'college_pct',
    'white_working_class_pct', 'white_evangelical_pct', 'median_age', 'log_density', 'median_income',
    'oracle_black', 'oracle_hispanic', 'oracle_evangelical', 'oracle_rural', 'oracle_white_college', 'oracle_income'
)
USING any_value(value)
GROUP BY state, name, region, division
