-- The histories with item codes, without the infrequent items.
SELECT h.customer, i.code, h.weight FROM $histories AS h JOIN $items AS i ON i.item = h.item
