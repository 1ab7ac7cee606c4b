SELECT cycle, age_group, intent, is_weighted, respondents, share_pct, validated_turnout_pct
FROM marts.turnout_by_age_and_intent
ORDER BY cycle DESC, age_group, intent
