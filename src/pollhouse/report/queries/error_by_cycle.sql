SELECT
    office, cycle, races, polls, mean_error,
    sqrt(greatest(rmse ** 2 - mean_error ** 2, 0)) AS spread,
    mean_error - spread AS low,
    mean_error + spread AS high,
    is_provisional
FROM marts.poll_accuracy
WHERE races >= 5
ORDER BY office <> 'president', office DESC, cycle
