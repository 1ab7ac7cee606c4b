SELECT
    period AS cycle, trait, poll_type, compared_with, polls, pollsters,
    lean, lean_lo95, lean_hi95, excess_error, excess_error_lo95, excess_error_hi95, is_provisional
FROM marts.error_by_poll_type
ORDER BY period DESC, trait, polls DESC, poll_type
