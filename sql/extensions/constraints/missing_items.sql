-- The indexes of the constraint items that do not occur in the source.
SELECT item_index FROM $items AS i ANTI JOIN $counts AS c ON c.item = i.item
