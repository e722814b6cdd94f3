-- The items with the largest total weight in each group, selected round-robin over the groups up to the limit.
WITH row_items AS (
    SELECT $groups, $items AS items, $labels AS labels, $weight AS weight, series(1, list_size($items)) AS item_index
    FROM $result AS r
    WHERE $predicate
),
totals AS (
    SELECT $keys, list_at(items, item_index) AS item, list_at(labels, item_index) AS item_label,
        CAST(sum(weight) AS BIGINT) AS total
    FROM row_items
    -- An item on both sides of a sequential rule counts once.
    WHERE item_index = array_position(items, list_at(items, item_index))
    GROUP BY $keys, list_at(items, item_index), list_at(labels, item_index)
),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY $keys ORDER BY total DESC, item ASC) AS item_rank
    FROM totals
),
top_items AS (
    SELECT * FROM ranked ORDER BY item_rank ASC, total DESC, $keys LIMIT $limit
)
SELECT * FROM top_items ORDER BY $keys, item_rank ASC
