-- A bitmap has one bit per basket, in 64-bit words, and is stored as one row per block of eight words.
-- The six low bits of `block` are the block's exponent; see exponents.sql.
SELECT itemset, (word_number >> 3) * 64 + exponent AS block, $words
FROM $single_words AS h
GROUP BY 1, 2
