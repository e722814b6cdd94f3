-- Pack rows of (itemset, exponent, basket) into 64-bit words with one bit per basket.
SELECT itemset, exponent, basket >> 6 AS word_number, bit_or(bit_at(basket & 63)) AS word
FROM $tidlists AS h
GROUP BY 1, 2, 3
