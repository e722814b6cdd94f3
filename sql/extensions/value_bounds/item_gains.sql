-- Each item's gain statistics. `gains` has one row per transaction and item.
SELECT $per, item, max(gain) AS max_gain, sum(gain) AS total_gain, sum(gain * gain) AS squared_gain
FROM $gains AS g
GROUP BY $per, item
